"""What the search benchmark runs: each workload builds our call, the peers' and a check."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist
from sklearn import metrics, model_selection, neighbors, preprocessing
from threadpoolctl import threadpool_info

import knn_course as kc

JOBS = (None, -1)
CHECKED_QUERIES = 20


@dataclass
class Contest:
    ours: Callable
    peers: list[Callable]  # scikit-learn at each setting of n_jobs; the quickest counts
    check: Callable  # given our result, raises if it is wrong
    faiss: Callable | None = None


@dataclass
class Workload:
    name: str
    build: Callable[[], Contest] = field(repr=False)


def normal(random, rows, width):
    return random.standard_normal((rows, width))


def categories(random, rows, width):
    return random.integers(4, size=(rows, width)).astype(float)


def far_clusters(random, rows, width):
    return normal(random, rows, width) + 1e6 * random.integers(3, size=(rows, 1))


def many_far_clusters(random, rows, width):
    return normal(random, rows, width) + 1e4 * normal(random, 40, width)[np.arange(rows) % 40]


def unequal_scales(random, rows, width):
    return normal(random, rows, width) * np.logspace(-6, 6, width)


def ten_distinct(random, rows, width):
    return normal(random, 10, width)[random.integers(10, size=rows)]


def direct_neighbors(X, queries, k, metric="euclidean", p=None, **_):
    """Neighbors by a stable sort of SciPy's distances."""
    name = "cityblock" if metric == "manhattan" else metric
    found = []
    for query in queries:
        distances = cdist([query], X, name, **({"p": p} if p else {}))[0]
        near = np.flatnonzero(distances <= np.partition(distances, k - 1)[k - 1])
        found.append(near[distances[near].argsort(kind="stable")[:k]])
    return np.array(found)


def prediction(X, y, queries, k=5, kind="Classifier", method="predict", faiss=False, **settings):
    def ours():
        return getattr(getattr(kc, f"KNN{kind}")(k, **settings).fit(X, y), method)(queries)

    def peer(jobs, X=X, y=y, queries=queries):
        model = getattr(neighbors, f"KNeighbors{kind}")(k, n_jobs=jobs, **settings)
        return getattr(model.fit(X, y), method)(queries)

    def check(result):
        # Given just the true neighbors, scikit-learn has no ties or rounding to get wrong.
        rows, targets, asked = np.asarray(X), np.asarray(y), np.asarray(queries)
        picks = np.linspace(0, len(asked) - 1, CHECKED_QUERIES).astype(int)
        true = direct_neighbors(rows, asked[picks], k, **settings)
        found = getattr(kc, f"KNN{kind}")(k, **settings).fit(X, y).kneighbors(queries)[1]
        np.testing.assert_array_equal(found[picks], true)
        for pick, near in zip(picks, true, strict=True):
            expected = peer(None, rows[near], targets[near], asked[[pick]])[0]
            if method == "predict_proba":
                np.testing.assert_allclose(result[pick][np.unique(targets[near])], expected)
            elif kind == "Regressor":
                np.testing.assert_allclose(result[pick], expected)
            else:
                np.testing.assert_equal(result[pick], expected)

    flat = partial(faiss_search, X, queries, k) if faiss else None
    return Contest(ours, [partial(peer, jobs) for jobs in JOBS], check, flat)


@cache
def load_faiss():
    """FAISS ships an old OpenBLAS that is slow on processors it does not know. Give it NumPy's."""
    for library in threadpool_info():
        if library["internal_api"] == "openblas":
            os.environ.setdefault("OPENBLAS_CORETYPE", library["architecture"])
    return import_module("faiss")


def faiss_search(X, queries, k):
    index = load_faiss().IndexFlatL2(X.shape[1])
    index.add(X.astype(np.float32))
    return index.search(queries.astype(np.float32), k)


def generated(rows, width, queries, make=normal, **options):
    random = np.random.default_rng(0)
    table = make(random, rows + queries, width)
    return prediction(table[:rows], random.integers(3, size=rows), table[rows:], **options)


def features_and_labels(frame):
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def bundled(load, frames=False, **options):
    X, y = features_and_labels(load())
    X_train, X_test, y_train, _ = kc.train_test_split(X, y, seed=0)
    if not frames:
        X_train, X_test = X_train.to_numpy(float), X_test.to_numpy(float)
        y_train = np.unique(y_train, return_inverse=True)[1]
    return prediction(X_train, y_train, X_test, **options)


def embeddings():
    requests = kc.load_requests()
    X, is_training = requests.loc[:, "e1":].to_numpy(), (requests["part"] == "train").to_numpy()
    intents = np.unique(requests["intent"][is_training], return_inverse=True)[1]
    return prediction(X[is_training], intents, X[~is_training], metric="cosine")


def pictures(rows, queries):
    """The bundled digits, enlarged to 28 x 28 pixels, each time turned, stretched and moved."""
    random, (X, y) = np.random.default_rng(0), features_and_labels(kc.load_digits())
    # The queries come from digits that no row comes from.
    picks = np.r_[random.integers(1500, size=rows), random.integers(1500, len(X), size=queries)]
    table = np.empty((len(picks), 28, 28))
    for square, digit in zip(table, X.to_numpy(float).reshape(-1, 8, 8)[picks], strict=True):
        matrix = (np.eye(2) + random.normal(0, 0.15, (2, 2))) / 2.5
        offset = 3.5 - matrix @ random.normal(13.5, 1.5, 2)
        ndimage.affine_transform(digit, matrix, offset, output=square, order=1)
    table = table.reshape(len(picks), -1)
    return prediction(table[:rows], y.to_numpy()[picks[:rows]], table[rows:], faiss=True)


def grid(rows, side, k):
    random = np.random.default_rng(0)
    axis = np.linspace(-3, 3, side)
    queries = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    return prediction(normal(random, rows, 2), random.integers(2, size=rows), queries, k=k)


def small_frame():
    penguins = kc.load_penguins().dropna().sample(150, random_state=0)
    X, y = penguins.select_dtypes("number"), penguins["species"]
    return prediction(X[:120], y[:120], X[120:])


def sweep(load):
    X, y = (part.to_numpy() for part in features_and_labels(load()))
    X, y, ks = X.astype(float), np.unique(y, return_inverse=True)[1], range(1, 51)
    folds = list(model_selection.StratifiedKFold(10, shuffle=True, random_state=0).split(X, y))

    def peer(jobs):
        model = neighbors.KNeighborsClassifier()
        return model_selection.GridSearchCV(model, {"n_neighbors": ks}, cv=folds, n_jobs=jobs).fit(
            X, y
        )

    def check(result):
        scores = []
        for train, test in folds:
            order = np.argsort(np.sqrt(((X[test, None] - X[train]) ** 2).sum(-1)), kind="stable")
            votes = np.eye(y.max() + 1)[y[train][order[:, :50]]].cumsum(axis=1)
            scores.append((votes.argmax(axis=2) == y[test, None]).mean(axis=0))
        np.testing.assert_allclose(result.table["mean"], np.mean(scores, axis=0))

    ours = partial(kc.grid_search, kc.KNNClassifier(), X, y, folds=folds, k=ks)
    return Contest(ours, [partial(peer, jobs) for jobs in JOBS], check)


def leave_one_out(rows, width):
    random = np.random.default_rng(0)
    X, y = normal(random, rows, width), random.integers(3, size=rows)

    def peer(jobs):  # scikit-learn's quick way, not a fit for every row
        return neighbors.KNeighborsClassifier(n_jobs=jobs).fit(X, y).score(None, y)

    ours = partial(kc.cross_validate, kc.KNNClassifier(), X, y, folds="loo")
    peers = [partial(peer, jobs) for jobs in JOBS]
    return Contest(ours, peers, lambda result: np.testing.assert_allclose(result.mean(), peer(-1)))


def new_process():
    def run(module, name):
        code = (
            f"from {module} import {name} as M; print(M(1).fit([[0], [5]], [0, 1]).predict([[4]]))"
        )
        return subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip()

    return Contest(
        partial(run, "knn_course", "KNNClassifier"),
        [partial(run, "sklearn.neighbors", "KNeighborsClassifier")],
        lambda result: np.testing.assert_equal(result, "[1]"),
    )


def pairwise(metric, rows, width, others=None, make=normal):
    X = make(np.random.default_rng(0), rows, width)
    Y = others and make(np.random.default_rng(1), others, width)
    name = "cityblock" if metric == "manhattan" else metric
    direct = cdist(X[:50], X if Y is None else Y, name)
    return Contest(
        partial(kc.pairwise_distances, X, Y, metric=metric),
        [partial(metrics.pairwise_distances, X, Y, metric=metric, n_jobs=jobs) for jobs in JOBS],
        lambda result: np.testing.assert_allclose(result[:50], direct, rtol=1e-12, atol=1e-15),
    )


def same_result(ours, peer):
    return Contest(
        ours, [peer], lambda result: np.testing.assert_allclose(result, peer(), atol=1e-9)
    )


def scaling(name, rows, width):
    X = normal(np.random.default_rng(0), rows, width)
    return same_result(
        *(partial(getattr(each, name)().fit_transform, X) for each in (kc, preprocessing))
    )


def scoring(name, peer, classes=0):
    random = np.random.default_rng(0)
    pair = random.integers(classes, size=(2, 10**6)) if classes else normal(random, 2, 10**6)
    return same_result(partial(getattr(kc, name), *pair), partial(peer, *pair))


def area_under_roc():
    random = np.random.default_rng(0)
    pair = random.integers(2, size=10**6), random.random(10**6)
    return same_result(partial(kc.roc_auc, *pair, 1), partial(metrics.roc_auc_score, *pair))


def shape(label, rows, width, queries, **options):
    name = f"{label}, {rows:,} x {width:,}, {queries:,} {'queries' if queries > 1 else 'query'}"
    return Workload(name, partial(generated, rows, width, queries, **options))


WORKLOADS = [
    Workload("Iris, arrays", partial(bundled, kc.load_iris)),
    Workload("Penguins, a DataFrame of 120 rows", small_frame),
    Workload("Class-sized: digits", partial(bundled, kc.load_digits)),
    Workload("Class-sized: satellite", partial(bundled, kc.load_satellite)),
    Workload("Class-sized: embeddings", embeddings),
    shape("Class-sized", 2500, 40, 800),
    Workload("Grid of 300 x 300, 200 rows, k = 15", partial(grid, 200, 300, 15)),
    Workload("Grid of 200 x 200, 340 rows, k = 5", partial(grid, 340, 200, 5)),
    Workload("Grid of 150 x 150, 1,000 rows, k = 40", partial(grid, 1000, 150, 40)),
    Workload("Grid of 100 x 100, 60 rows, k = 1", partial(grid, 60, 100, 1)),
    Workload("Grid search, iris", partial(sweep, kc.load_iris)),
    Workload("Grid search, digits", partial(sweep, kc.load_digits)),
    Workload("Leave-one-out, 20,000 x 32", partial(leave_one_out, 20_000, 32)),
    Workload("New process", new_process),
    shape("Euclidean", 1_000_000, 3, 100_000),
    shape("Euclidean", 7000, 11, 7000),
    shape("Wide Euclidean", 50_000, 32, 5000, faiss=True),
    shape("Wide Euclidean", 50_000, 128, 5000, faiss=True),
    shape("Wide Euclidean", 60_000, 784, 2000, faiss=True),
    Workload("Wide pictures, 60,000 x 784, 2,000 queries", partial(pictures, 60_000, 2000)),
    shape("Very wide Euclidean", 4000, 1800, 1000),
    shape("Very wide Euclidean", 3000, 2500, 700),
    shape("Single", 60_000, 8, 1),
    shape("Single", 60_000, 50, 1),
    shape("Single", 60_000, 784, 1),
    shape("k = 200", 12_000, 20, 3000, k=200),
    shape("Cosine", 20_000, 64, 2000, metric="cosine"),
    shape("Manhattan", 20_000, 64, 2000, metric="manhattan"),
    shape("Chebyshev", 20_000, 64, 2000, metric="chebyshev"),
    shape("Hamming", 20_000, 64, 2000, metric="hamming", make=categories),
    shape("Minkowski p = 3", 20_000, 64, 300, metric="minkowski", p=3),
    shape("Weighted regression", 50_000, 32, 5000, kind="Regressor", weights="distance"),
    shape("Probabilities", 50_000, 32, 5000, method="predict_proba"),
    shape("Ball tree", 5000, 4, 2000, algorithm="ball_tree"),
    shape("Hard: far clusters", 20_000, 64, 2000, make=far_clusters),
    shape("Hard: 40 far clusters", 10_000, 30, 3000, make=many_far_clusters),
    shape("Hard: unequal scales", 20_000, 64, 2000, make=unequal_scales),
    shape("Hard: the same, Manhattan", 20_000, 64, 2000, make=unequal_scales, metric="manhattan"),
    shape("Hard: ten distinct rows", 500_000, 20, 1000, make=ten_distinct),
    shape("Tenfold: Euclidean", 10_000_000, 3, 100_000),
    shape("Tenfold: Euclidean", 500_000, 128, 2000, faiss=True),
    Workload("Pairwise: Euclidean, 2,000 x 64", partial(pairwise, "euclidean", 2000, 64)),
    Workload(
        "Pairwise: Euclidean, 3,000 and 900 x 5", partial(pairwise, "euclidean", 3000, 5, 900)
    ),
    Workload("Pairwise: Manhattan, 2,000 x 64", partial(pairwise, "manhattan", 2000, 64)),
    Workload(
        "Pairwise: Manhattan, 3,000 and 900 x 20", partial(pairwise, "manhattan", 3000, 20, 900)
    ),
    Workload("Pairwise: cosine, 2,000 x 64", partial(pairwise, "cosine", 2000, 64)),
    Workload("StandardScaler, 1,000,000 x 5", partial(scaling, "StandardScaler", 10**6, 5)),
    Workload("StandardScaler, 50,000 x 200", partial(scaling, "StandardScaler", 50_000, 200)),
    Workload("MinMaxScaler, 1,000,000 x 5", partial(scaling, "MinMaxScaler", 10**6, 5)),
    Workload("MinMaxScaler, 50,000 x 200", partial(scaling, "MinMaxScaler", 50_000, 200)),
    Workload("Score: accuracy", partial(scoring, "accuracy", metrics.accuracy_score, 5)),
    Workload(
        "Score: F1", partial(scoring, "f1_score", partial(metrics.f1_score, average="macro"), 5)
    ),
    Workload("Score: AUC", area_under_roc),
    Workload("Score: RMSE", partial(scoring, "rmse", metrics.root_mean_squared_error)),
    Workload("Score: MAE", partial(scoring, "mae", metrics.mean_absolute_error)),
    Workload("Score: R²", partial(scoring, "r2", metrics.r2_score)),
]
