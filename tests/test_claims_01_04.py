"""Lessons 1 to 4 explain their results. Change the supposed cause, and the effect must go."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import distance
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import knn_course as kc
from knn_course import widgets
from knn_course._support.paths import LESSONS
from knn_course.exercises import catalogue
from knn_course.exercises.checking import check
from knn_course.lessons.lesson_04 import tumour_predictions
from knn_course.widgets.board import FIRST_POINTS

BILL = ["bill_length_mm", "bill_depth_mm"]
PENGUINS = kc.load_penguins().dropna(subset=BILL)
SPECIES = PENGUINS["species"]
FOUR = PENGUINS[[*BILL, "flipper_length_mm", "body_mass_g"]]
X_TRAIN, X_TEST, Y_TRAIN, Y_TEST = kc.train_test_split(FOUR, SPECIES, seed=0, stratify=True)


def folded_code(lesson):
    (source,) = LESSONS.glob(f"{lesson:02}_*.md")
    return re.findall(r"(?s)```python\n(.*?)```", source.read_text("utf-8"))


def test_the_folded_knn_passes_its_check():
    helpers = ["euclidean", "nearest_positions", "majority_vote"]
    names = {"np": np} | {name: catalogue.find(name).solution for name in helpers}
    exec(folded_code(1)[0], names)
    assert check(catalogue.find("knn_predict"), names["knn_predict"]).status == "correct"


def test_k_changes_answers_only_where_classes_mix():
    X = PENGUINS[BILL]
    changed = catalogue.find("changed_answers").solution
    shuffled = np.random.default_rng(0).permutation(SPECIES)
    assert changed(X, SPECIES, X, 3, 6) < 15
    assert changed(X, shuffled, X, 3, 6) > 60


def test_the_vote_at_four_is_tied_and_goes_by_the_alphabet():
    X, y = PENGUINS[BILL].drop(257), SPECIES.drop(257)
    for name, winner in [("Chinstrap", "Chinstrap"), ("Zebra", "Gentoo")]:
        model = kc.KNNClassifier(k=4).fit(X, y.replace("Chinstrap", name))
        assert model.predict([[46.8, 16.1]])[0] == winner


def test_the_stray_in_the_playground_is_outvoted_on_its_own_doorstep():
    X, y = [point[:2] for point in FIRST_POINTS], [point[2] for point in FIRST_POINTS]
    stray = [[8.5, 2.5]]
    assert [kc.KNNClassifier(k).fit(X, y).predict(stray)[0] for k in (1, 3)] == ["A", "B"]


def test_scikit_learn_warns_of_queries_without_column_names():
    model = KNeighborsClassifier(n_neighbors=6).fit(PENGUINS[BILL], SPECIES)
    with pytest.warns(UserWarning, match="feature names"):
        model.predict([[46.8, 16.1]])
    assert model.predict(pd.DataFrame([[38.0, 18.0]], columns=BILL))[0] == "Adelie"


def test_cosine_trails_on_the_bills_because_it_ignores_size():
    def right(rows, metric):
        model = kc.KNNClassifier(k=3, metric=metric).fit(rows, SPECIES)
        return np.sum(model.predict_from_neighbors(*model.kneighbors()) == SPECIES)

    tenths = (PENGUINS[BILL].to_numpy() * 10).round()
    same_size = tenths / np.linalg.norm(tenths, axis=1, keepdims=True)
    assert right(same_size, "euclidean") == right(tenths, "cosine") < right(tenths, "euclidean")
    # The printed count must not hang on how a processor rounds.
    for noise in np.random.default_rng(0).normal(0, 1e-13, (10, *tenths.shape)):
        assert right(same_size + noise, "euclidean") == 322


def test_the_three_cars_above_the_line_are_neighbors_by_direction_only():
    cars = kc.load_mtcars()[["disp", "hp"]]
    above = np.flatnonzero(cars["hp"] > cars["disp"])
    for metric, together in [("cosine", True), ("euclidean", False)]:
        nearest = metrics.pairwise_distances(cars.iloc[above], cars, metric).argsort()[:, :3]
        assert np.isin(nearest, above).all() == together


def test_the_metric_names_that_trip_people_in_scikit_learn():
    default = KNeighborsClassifier(1).fit([[3, 4]], ["a"])
    assert (default.metric, default.kneighbors([[0, 0]])[0].item()) == ("minkowski", 5)
    with pytest.raises(ValueError):
        KNeighborsClassifier(1, metric="hamming").fit([["Dream"]], ["a"])


def test_the_last_rows_hold_every_chinstrap():
    assert "Chinstrap" not in set(SPECIES.iloc[: len(X_TRAIN)])


def test_four_features_do_harm_only_while_mass_is_in_grams():
    def accuracy(unit):
        model = kc.KNNClassifier().fit(X_TRAIN * [1, 1, 1, unit], Y_TRAIN)
        return model.score(X_TEST * [1, 1, 1, unit], Y_TEST)

    assert accuracy(1) < 0.75 and accuracy(0.001) > 0.92


def test_the_scaling_explorer_shows_what_lesson_3_says():
    pair = ["bill_length_mm", "body_mass_g"]
    explorer = widgets.scaling_explorer(X_TRAIN[pair], Y_TRAIN, X_TEST.loc[301, pair])

    def shown(**settings):
        explorer.set(**settings)
        return explorer.numbers

    units = {unit: shown(unit=unit) for unit in (0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000)}
    assert max(units, key=lambda unit: units[unit]["cross_validated"]) == 0.01
    assert round(units[0.001]["shares"][0], 2) == 0.98
    assert (
        shown(scale="standard", unit=1)["cross_validated"] == shown(unit=0.001)["cross_validated"]
    )


def test_a_typo_squeezes_min_max_more_than_standardising():
    mass = X_TRAIN["body_mass_g"]
    mistyped = np.append(mass, 45_000)
    assert np.ptp(mass) / np.ptp(mistyped) < 0.1 < np.std(mass) / np.std(mistyped) < 0.5


def test_the_visitors_are_missed_because_of_their_own_mean():
    gentoos = X_TEST[Y_TEST == "Gentoo"]
    model = kc.KNNClassifier().fit((X_TRAIN - X_TRAIN.mean()) / X_TRAIN.std(), Y_TRAIN)

    def found(mean_from, spread_from):
        return np.mean(model.predict((gentoos - mean_from.mean()) / spread_from.std()) == "Gentoo")

    assert found(gentoos, X_TRAIN) < 0.5 and found(X_TRAIN, gentoos) == 1


def test_the_leak_hardly_shows_because_the_rulers_are_nearly_the_same():
    def shift(rows):
        return np.max(np.abs(rows.mean() - FOUR.mean()) / FOUR.std())

    assert shift(X_TRAIN) < 0.05 < 0.2 < shift(X_TRAIN[:10])
    assert np.allclose(X_TRAIN.std(), FOUR.std(), rtol=0.05)


def test_ddof_changes_no_neighbors():
    found = []
    for ddof in (0, 1):
        scaler = kc.StandardScaler(ddof=ddof).fit(X_TRAIN)
        model = kc.KNNClassifier().fit(scaler.transform(X_TRAIN), Y_TRAIN)
        found.append(model.kneighbors(scaler.transform(X_TEST))[1])
    assert np.array_equal(*found)


def test_proline_all_but_chooses_the_wines_neighbors():
    X, y = load_wine(return_X_y=True, as_frame=True)
    assert X["proline"].std() > 300 and X.drop(columns="proline").std().max() < 15
    everything, proline = (
        kc.KNNClassifier().fit(rows, y).kneighbors()[1] for rows in (X, X[["proline"]])
    )
    assert np.mean([np.isin(a, b) for a, b in zip(everything, proline, strict=True)]) > 0.7


def test_manhattan_is_right_about_all_ten_cars_at_seven():
    cars, train = kc.load_mtcars(), kc.r_sample(32, 22, seed=123)
    X, y = StandardScaler().fit_transform(cars[["mpg", "hp"]]), cars["am"].to_numpy()
    model = KNeighborsClassifier(7, metric="manhattan").fit(X[train], y[train])
    assert model.score(np.delete(X, train, axis=0), np.delete(y, train)) == 1


def test_seven_of_the_malignant_tumours_are_missed():
    assert metrics.confusion_matrix(*tumour_predictions()).tolist() == [[57, 7], [2, 105]]


def test_chinstraps_lose_a_large_vote_because_they_are_few():
    birds = kc.load_penguins().dropna()
    train, test = train_test_split(birds, test_size=0.3, random_state=0, stratify=birds["species"])
    chinstraps = train[train["species"] == "Chinstrap"]

    def recall(rows, k):
        model = kc.KNNClassifier(k, scale="standard").fit(rows[BILL], rows["species"])
        return kc.recall(test["species"], model.predict(test[BILL]), "Chinstrap")

    assert (len(chinstraps), recall(train, 125), recall(train, 150)) == (48, 0.4, 0)
    assert recall(pd.concat([train, chinstraps]), 150) > 0.7


def lists_in(prompt):
    return [json.loads(found) for found in re.findall(r"\[[-\d, ]+\]", prompt)]


def table_rows(prompt):
    return [line.replace("|", " ").split() for line in prompt.splitlines() if "| " in line]


def votes(prompt):
    labels, distances = table_rows(prompt)
    rows = [[int(cell)] for cell in distances[-7:]]
    return [KNeighborsClassifier(k).fit(rows, labels[1:]).predict([[0]])[0] for k in (1, 3, 5)]


def scaled_with(scaler, train, test):
    return scaler.fit(np.c_[train]).transform(np.c_[test]).ravel()


def z_score(prompt):
    value = int(re.search(r"test value (-?\d+)", prompt)[1])
    return scaled_with(StandardScaler(), *lists_in(prompt), [value]).item()


def confusion_counts(prompt):
    actual, predicted = (row[1:] for row in table_rows(prompt))
    tn, fp, fn, tp = metrics.confusion_matrix(actual, predicted).ravel()
    return [tp, fp, fn, tn]


def three_scores(prompt):
    counts = [int(cell) for row in table_rows(prompt)[1:] for cell in row[-2:]]
    actual, predicted = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], counts, axis=1)
    return metrics.precision_recall_fscore_support(actual, predicted, average="binary")[:3]


FROM_THE_PROMPT = {
    "euclidean_on_paper": lambda prompt: distance.euclidean(*lists_in(prompt)),
    "vote_on_paper": votes,
    "metrics_on_paper": lambda prompt: [
        distance.minkowski(*lists_in(prompt), p) for p in (1, 2, np.inf)
    ],
    "cosine_on_paper": lambda prompt: distance.cosine(*lists_in(prompt)),
    "hamming_on_paper": lambda prompt: distance.hamming(
        *map(str.split, re.findall("`([yn ]+)`", prompt))
    ),
    "standardize_on_paper": z_score,
    "normalize_on_paper": lambda prompt: scaled_with(MinMaxScaler(), *lists_in(prompt)),
    "confusion_on_paper": confusion_counts,
    "scores_on_paper": three_scores,
}


@pytest.mark.parametrize("name", FROM_THE_PROMPT)
def test_hand_worked_problems_vary_and_agree_with_other_libraries(name):
    problems = [catalogue.find(name).problem(seed) for seed in range(25)]
    for problem in problems:
        assert problem.judge(FROM_THE_PROMPT[name](problem.prompt)).status == "correct"
    assert len({problem.written_answer for problem in problems}) >= 6
