"""Every algorithm against a stable sort of direct distances."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_course.distances import choose_metric
from knn_course.search import ALGORITHMS, Index, plain
from knn_course.search._fast import brute, kd_tree, screens
from knn_course.search._fast.index import is_small
from knn_course.search._fast.matrix import distance_matrix

EUCLIDEAN, HAMMING, COSINE = (choose_metric(name) for name in ("euclidean", "hamming", "cosine"))
METRICS = [
    *(choose_metric("minkowski", p) for p in (2, 1, np.inf, 3, 1.5, 0.5, 100)),
    COSINE,
    HAMMING,
]

# Each turns a table of normal noise into a kind of data that trips up fast searches.
DATA = {
    "noise": lambda x, random: x,
    "lattice": lambda x, random: np.rint(x),
    "decimal lattice": lambda x, random: np.rint(3 * x) / 10 + random.choice([0, 1000, 1.7e9]),
    "duplicates": lambda x, random: x[random.integers(min(5, len(x)), size=len(x))],
    "near ties": lambda x, random: np.rint(x) + 1e-9 * x,
    "far clusters": lambda x, random: x + (x[:, :1] > 0) * 10.0 ** random.integers(2, 14),
    "unequal columns": lambda x, random: x * 10.0 ** random.integers(-9, 9, x.shape[1]),
    "unequal rows": lambda x, random: x * 10.0 ** random.integers(-300, 290, (len(x), 1)),
    "extremes": lambda x, random: (
        np.rint(4 * x) * random.choice([1e295, 1e153, 1e18, 1e-22, 1e-42, 1e-161, 1e-300, 1e-320])
    ),
    "outliers": lambda x, random: random.standard_cauchy(x.shape) ** 3,
    "sorted": lambda x, random: np.sort(x, axis=0),
}


def name_of(metric):
    return f"{metric.kind}-{metric.p}"


def make(kind, metric, rows, width, queries, seed=0):
    random = np.random.default_rng(seed)
    table = DATA[kind](random.standard_normal((rows + queries, width)), random)
    if metric is COSINE:
        table[~table.any(axis=1)] = 1
    table = metric.prepare(table, str)
    return table[:rows], table[rows:]


def serving(metric):
    if metric is COSINE or metric.p < 1:
        return ALGORITHMS[:2]
    return ALGORITHMS if metric.kind == "minkowski" else ("auto", "brute", "ball_tree")


def assert_twelve_digits(found, expected):
    """With no absolute tolerance, a distance of 0 must be exactly 0."""
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=0)


def assert_exact(rows, queries, metric, k, algorithms=None):
    direct = np.stack([metric.between(query, rows) for query in queries])
    expected = direct.argsort(axis=1, kind="stable")[:, :k]
    for algorithm in ["plain", *(algorithms or serving(metric))]:
        if algorithm == "plain":
            distances, positions = plain.nearest(queries, rows, metric, k)
        else:
            distances, positions = Index(rows, metric, algorithm).nearest(queries, k)
        np.testing.assert_array_equal(positions, expected, err_msg=algorithm)
        np.testing.assert_array_equal(distances, np.take_along_axis(direct, expected, axis=1))
    return direct


@pytest.mark.parametrize("metric", METRICS, ids=name_of)
@pytest.mark.parametrize("kind", DATA)
def test_every_algorithm_agrees_on_every_kind_of_data(kind, metric):
    for width, k in (2, 7), (11, 3):
        rows, queries = make(kind, metric, 500, width, 30, seed=width)
        assert not is_small(metric, rows, len(queries))
        direct = assert_exact(rows, queries, metric, k)
        assert_twelve_digits(distance_matrix(queries, rows, metric), direct)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    kind=st.sampled_from(list(DATA)),
    metric=st.sampled_from(METRICS),
    rows=st.sampled_from([1, 2, 40, 300, 1100, 2500]),
    width=st.sampled_from([1, 2, 3, 7, 8, 20]),
    queries=st.sampled_from([1, 7, 25]),
    k=st.sampled_from([1, 2, 15, 300]),
    pairs=st.sampled_from([2**12, 2**22]),
    seed=st.integers(0, 1000),
)
def test_any_shape_and_any_slab_size(kind, metric, rows, width, queries, k, pairs, seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(brute, "PAIRS", pairs)
        patch.setattr(brute, "THREADED_WORK", pairs)
        patch.setattr(brute, "SORTED_SLAB", pairs // 40)
        patch.setattr(kd_tree, "CACHED_ROWS", pairs // 16)
        assert_exact(*make(kind, metric, rows, width, queries, seed), metric, min(k, rows))


@pytest.mark.parametrize("metric", [*METRICS[:3], HAMMING], ids=name_of)
def test_sums_over_many_columns_do_not_overflow(metric):
    rows, queries = (np.sign(part) for part in make("noise", metric, 100, 2200, 10))
    assert_exact(rows, queries, metric, 3, ["brute"])


@pytest.mark.parametrize("metric", METRICS[:7], ids=name_of)
@pytest.mark.parametrize("kind", DATA)
def test_a_sweep_along_any_column_loses_no_neighbor(kind, metric, monkeypatch):
    monkeypatch.setattr(brute, "THREADED_WORK", 0)
    monkeypatch.setattr(brute, "SORTED_SLAB", 60)
    monkeypatch.setattr(brute, "_telling_column", lambda *_: 0)
    assert_exact(*make(kind, metric, 400, 2, 40), metric, 6, ["brute"])


@pytest.mark.parametrize("metric", [EUCLIDEAN, COSINE], ids=name_of)
@pytest.mark.parametrize("kind", DATA)
def test_shadows_in_any_directions_lose_no_neighbor(kind, metric, monkeypatch):
    # With as many directions as columns the bound is tight, so only its margin keeps the ties.
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0].astype(np.float32)
    monkeypatch.setattr(screens.Shadows, "share", 1)
    for count in 4, 6:
        monkeypatch.setattr(screens, "leading_directions", lambda *_, n=count: turn[:, :n])
        assert_exact(*make(kind, metric, 900, 6, 40), metric, 6, ["brute"])


def test_shadows_allow_for_the_rounding_of_rows_that_are_long_in_other_directions(monkeypatch):
    random = np.random.default_rng(0)
    turn = np.linalg.qr(random.normal(size=(6, 6)))[0]
    sides = random.choice([-1, 1], (940, 1))
    table = random.normal(0, 0.1, (940, 6)) + sides * [5, 0, 0, 0, 1e6, 1e6]
    monkeypatch.setattr(screens.Shadows, "share", 1)
    monkeypatch.setattr(screens, "leading_directions", lambda *_: turn[:, :4].astype(np.float32))
    assert_exact((table @ turn.T)[:900], (table @ turn.T)[900:], EUCLIDEAN, 6, ["brute"])


def test_leading_directions_are_used_only_where_they_hold_the_spread():
    random = np.random.default_rng(0)
    noise = random.normal(size=(3400, 96))
    flat = noise[:, :10] @ random.normal(size=(10, 96)) + noise / 10
    assert screens.leading_directions(noise, 200) is None
    directions = screens.leading_directions(flat, 200)
    np.testing.assert_allclose(directions.T @ directions, np.eye(32), atol=1e-6)
    assert_exact(flat[:3250], flat[3250:], EUCLIDEAN, 5, ["brute"])


@pytest.mark.parametrize("width", [1500, 9000])
def test_long_rows_are_summed_in_the_same_order_everywhere(width):
    assert_exact(*make("noise", EUCLIDEAN, 60, width, 10), EUCLIDEAN, 3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("width", [1, 16, 100])
def test_a_large_offset_against_exact_arithmetic(algorithm, width):
    table = np.zeros((640, width))
    table[:, 0] = 1.7e9 + np.random.default_rng(0).integers(4000, size=640) / 4
    rows, queries = table[:600], table[600:]
    distances, positions = Index(rows, EUCLIDEAN, algorithm).nearest(queries, 4)
    values = [Fraction(value) for value in rows[:, 0]]
    for query in range(3):
        gaps = [abs(value - Fraction(queries[query, 0])) for value in values]
        expected = sorted(zip(gaps, range(600), strict=True))[:4]
        assert list(zip(distances[query], positions[query], strict=True)) == expected


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_row_is_at_zero_from_itself_and_ties_go_to_the_earlier_row(algorithm):
    rows = np.random.default_rng(0).normal(1000, 1, (400, 20))
    distances, positions = Index(rows, EUCLIDEAN, algorithm).nearest(rows, 1)
    assert not distances.any() and positions.ravel().tolist() == list(range(400))
    line = np.arange(999.0, -1, -1)[:, None]
    positions = Index(line, EUCLIDEAN, algorithm).nearest(line[:-1] - 0.5, 1)[1]
    assert positions.ravel().tolist() == list(range(999))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_thousands_of_equal_rows_with_a_growing_k(algorithm):
    index = Index(np.ones((5000, 3)), EUCLIDEAN, algorithm)
    for k in 3, 700, 2, 5000:
        assert (index.nearest(np.zeros((10, 3)), k)[1] == np.arange(k)).all()


@pytest.mark.parametrize("queries", [2, 60])
def test_hamming_takes_text_and_mixed_values(queries):
    values = np.array(["y", "n", "1", 1, 1.0, True, 2.5, 300, -1], dtype=object)
    table = values[np.random.default_rng(0).integers(len(values), size=(1500 + queries, 6))]
    table[-1] = "never seen"
    rows, asked = table[:1500], table[1500:]
    direct = assert_exact(rows, asked, HAMMING, 5)
    np.testing.assert_array_equal(distance_matrix(asked, rows, HAMMING), direct)


def test_hamming_queries_that_do_not_fit_a_byte():
    random = np.random.default_rng(0)
    rows = random.choice([0.0, 1, 127], (800, 5))
    assert_exact(rows, random.choice([0, 1, 1.5, 256, 257, -1, 383, 1e300], (40, 5)), HAMMING, 4)


def test_auto_does_not_assume_that_a_function_is_a_true_metric():
    squared = choose_metric(lambda a, b: (a[0] - b[0]) ** 2)
    assert_exact(*make("noise", squared, 1500, 1, 4), squared, 3, ["auto", "brute"])


@pytest.mark.parametrize(
    ("algorithm", "metric", "cause"),
    [
        ("kd_tree", choose_metric("minkowski", 0.5), "p = 0.5"),
        ("ball_tree", choose_metric("minkowski", 0.5), "p = 0.5"),
        ("kd_tree", COSINE, "cosine"),
        ("ball_tree", COSINE, "cosine"),
        ("kd_tree", HAMMING, "Hamming"),
        ("kd_tree", choose_metric(lambda a, b: abs(a - b).sum()), "function"),
        ("ball_tree", choose_metric(lambda a, b: ((a - b) ** 2).sum()), "triangle inequality"),
        ("octree", EUCLIDEAN, "octree"),
    ],
)
def test_a_tree_refuses_at_once_what_it_cannot_serve(algorithm, metric, cause):
    with pytest.raises(ValueError, match=f"{cause}.*brute"):
        Index(np.arange(20.0).reshape(10, 2), metric, algorithm)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_batches_and_a_pickled_index_give_the_same_answer(algorithm, monkeypatch):
    rows, queries = make("lattice", EUCLIDEAN, 900, 2, 200)
    index = Index(rows, EUCLIDEAN, algorithm)
    expected = index.nearest(queries, 4)
    monkeypatch.setattr("knn_course.search._fast.index.BATCH_NEIGHBORS", 300)
    monkeypatch.setattr("knn_course.search._fast.index.BATCH_VOTES", 180)
    batches = list(pickle.loads(pickle.dumps(index)).batches(queries, 4, classes=2))
    assert max(len(distances) for distances, _ in batches) <= 30
    np.testing.assert_array_equal(np.concatenate(batches, axis=1), expected)


def test_a_matrix_that_cannot_fit_is_refused_with_its_size():
    rows = np.zeros((3_000_000, 1))
    with pytest.raises(ValueError, match="3,000,000 x 3,000,000 distances needs 72,000.0 GB"):
        distance_matrix(rows, rows, EUCLIDEAN)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_neighbor_beyond_the_largest_float_is_an_error(algorithm):
    rows = np.array([[1e308], [-1e308]])
    with np.errstate(all="ignore"), pytest.raises(ValueError, match="too large"):
        Index(rows, EUCLIDEAN, algorithm).nearest(rows, 2)


@pytest.mark.parametrize("metric", METRICS, ids=name_of)
def test_the_matrix_of_a_table_with_itself(metric):
    rows = make("noise", metric, 600, 9, 0)[0]
    expected = np.stack([metric.between(row, rows) for row in rows])
    matrix = distance_matrix(rows, rows.copy(), metric)
    assert_twelve_digits(matrix, expected)
    np.testing.assert_array_equal(matrix, matrix.T)


@pytest.mark.parametrize("scale", [1e-21, 1e-22, 3e-23, 1e-161])
def test_values_whose_squares_keep_only_a_few_digits(scale):
    rows, queries = make("noise", EUCLIDEAN, 1000, 6, 100)
    assert_exact(rows * scale, queries * scale, EUCLIDEAN, 5)


@pytest.mark.parametrize("metric", [EUCLIDEAN, COSINE, METRICS[1]], ids=name_of)
@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize("width", [3, 900])
def test_a_large_matrix_keeps_twelve_digits(kind, metric, width):
    rows, queries = make(kind, metric, 2**16 // width // 8 + 10, width, 40)
    direct = np.stack([metric.between(query, rows) for query in queries])
    assert_twelve_digits(distance_matrix(queries, rows, metric), direct)


def test_a_matrix_of_whole_numbers_or_a_small_one_has_the_digits_of_a_search():
    for kind, size in ("lattice", 700), ("decimal lattice", 150):
        rows = make(kind, EUCLIDEAN, size, 4, 0)[0]
        direct = EUCLIDEAN.between(rows[:, None], rows)
        np.testing.assert_array_equal(distance_matrix(rows, rows, EUCLIDEAN), direct)


@pytest.mark.parametrize("metric", METRICS[:4], ids=name_of)
@pytest.mark.parametrize("kind", DATA)
def test_crowded_queries_share_their_candidates_and_lose_no_neighbor(kind, metric):
    for width, k in (1, 3), (2, 3), (2, 12), (3, 4):
        rows, queries = make(kind, metric, 40, width, 45 * 4**width)
        expected = plain.nearest(queries, rows, metric, k)
        np.testing.assert_array_equal(Index(rows, metric, "kd_tree").nearest(queries, k), expected)
