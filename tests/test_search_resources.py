"""Work, memory, threads, progress and interrupts."""

import signal
import threading
import tracemalloc

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import knn_course as kc
from knn_course._support import progress_bar
from knn_course._support.metric import Metric
from knn_course.distances import choose_metric
from knn_course.search import Index
from knn_course.search._fast import slabs

EUCLIDEAN = choose_metric("euclidean")


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape)


@pytest.fixture
def measured(monkeypatch):
    """How many exact distances each call has computed."""
    counts, between = [], Metric.between

    def counting(self, a, b):
        distances = between(self, a, b)
        counts.append(distances.size)
        return distances

    monkeypatch.setattr(Metric, "between", counting)
    return counts


@pytest.mark.parametrize("name", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize(
    "change",
    [
        lambda x: x,
        lambda x: x + 1.7e9,
        lambda x: x + 1e12 * (x[:, :1] > 0),
        lambda x: x * np.logspace(-8, 8, 16),
        lambda x: x[np.arange(len(x)) % 3],
    ],
    ids=["noise", "offset", "far clusters", "unequal columns", "duplicates"],
)
def test_screens_leave_few_pairs_to_measure(name, change, measured):
    table = change(noise(6050, 16))
    Index(table[50:], choose_metric(name), "brute").nearest(table[:50], 5)
    assert 0 < sum(measured) < 50 * 6000 / 10


@pytest.mark.parametrize("rows", [30_000, 120_000])
def test_a_large_table_is_copied_whole_and_checked_to_its_last_row(rows):
    X = noise(rows, 40)
    kept = kc.KNNRegressor().fit(X, X[:, 0]).index_.rows
    assert np.array_equal(kept, X) and not np.shares_memory(kept, X)
    X[-1, -1] = np.nan
    with pytest.raises(ValueError, match=f"Column 39 .* missing .* row {rows - 1}"):
        kc.KNNRegressor().fit(X, X[:, 0])


def test_rows_in_far_clusters_are_not_even_screened(monkeypatch):
    table = noise(21_000, 24) + 1e6 * (np.arange(21_000) % 20)[:, None]
    pairs, search = [], slabs.Slab.search

    def counting(self, block, best):
        pairs.append(len(block) * len(self.rows))
        return search(self, block, best)

    monkeypatch.setattr(slabs.Slab, "search", counting)
    Index(table[1000:], EUCLIDEAN).nearest(table[:1000], 5)
    assert 0 < sum(pairs) < 1000 * 20_000 / 4


@pytest.mark.parametrize(
    ("rows", "queries", "k", "algorithm"),
    [
        (lambda: np.ones((500_000, 3)), 200, 3, "brute"),
        (lambda: np.ones((500_000, 3)), 200, 3, "kd_tree"),
        (lambda: np.ones((500_000, 3)), 2, 200_000, "auto"),
        (lambda: noise(5000, 10), 500, 4000, "auto"),
        (lambda: noise(100, 2), 400_000, 15, "auto"),
        (lambda: np.rint(noise(20_000, 40) / 4), 600, 5, "auto"),
    ],
)
def test_working_memory_is_bounded(rows, queries, k, algorithm):
    index = Index(rows(), EUCLIDEAN, algorithm)
    asked = np.rint(noise(queries, index.rows.shape[1]))
    tracemalloc.start()
    try:
        answered = sum(len(distances) for distances, _ in index.batches(asked, k))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert answered == queries and peak < 256e6


def test_an_interrupt_drops_the_remaining_work_and_restores_the_threads(monkeypatch):
    index, queries = Index(noise(4000, 30), EUCLIDEAN), noise(100_000, 30)
    before, searched, search = (threadpool_info(), threading.active_count()), [], slabs.Slab.search

    def interrupting(self, block, best):
        searched.append(len(block))
        if len(searched) == 5:
            signal.raise_signal(signal.SIGINT)
        return search(self, block, best)

    monkeypatch.setattr(slabs.Slab, "search", interrupting)
    with pytest.raises(KeyboardInterrupt):
        index.nearest(queries, 5)
    assert sum(searched) < len(queries) / 2
    assert threadpool_info()[: len(before[0])] == before[0]
    assert threading.active_count() <= before[1]
    monkeypatch.undo()
    assert index.nearest(queries[:100], 1)[1].ravel().tolist() == list(range(100))


@pytest.fixture
def bars(monkeypatch, capsys):
    """Makes all work count as slow, and returns what has been drawn."""
    from tqdm import tqdm

    monkeypatch.setattr("tqdm.auto.tqdm", tqdm)
    monkeypatch.setattr(progress_bar, "DELAY", 0)
    monkeypatch.delenv("KNN_COURSE_PROGRESS", raising=False)
    return lambda: capsys.readouterr().err


def test_a_slow_search_shows_progress_unless_switched_off(bars, monkeypatch):
    index = Index(noise(3000, 20), EUCLIDEAN)
    index.nearest(index.rows, 3)
    assert "Neighbors" in bars()
    monkeypatch.setenv("KNN_COURSE_PROGRESS", "0")
    index.nearest(index.rows, 3)
    assert bars() == ""


def test_quick_loops_are_silent(bars, monkeypatch):
    monkeypatch.setattr(progress_bar, "DELAY", 1000)
    assert list(progress_bar.with_progress("abc")) == ["a", "b", "c"]
    assert bars() == ""


def test_bars_do_not_nest_and_an_abandoned_one_makes_way(bars):
    for number in progress_bar.with_progress(range(5), description="outer"):
        if number:
            list(progress_bar.with_progress(range(3), description="inner"))
        if number == 2:
            break
    drawn = bars()
    assert "outer" in drawn and "inner" not in drawn
    list(progress_bar.with_progress(iter(range(3)), description="next"))
    assert "next" in bars()
