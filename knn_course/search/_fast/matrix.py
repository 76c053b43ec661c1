"""The full table of distances: right to twelve digits, and exactly 0 for equal rows."""

import operator
from collections.abc import Callable
from functools import reduce

import numpy as np

from ..._support.blocks import slices
from ..._support.inputs import as_table
from ..._support.metric import Metric
from ..._support.progress_bar import Progress
from ..._support.types import MetricChoice, TableLike
from ...distances import choose_metric
from . import threads
from .repeats import as_codes, middle
from .tiles import measure_all, measure_pairs

SCIPY_NAMES = {1: "cityblock", np.inf: "chebyshev"}
RUN = 400  # Columns in one matrix product. Its rounding error grows with them.
SMALL = 2**17  # Up to so many differences, the table has the very digits of a search.


def pairwise_distances(
    A: TableLike,
    B: TableLike | None = None,
    metric: MetricChoice = "euclidean",
    p: float | None = None,
) -> np.ndarray:
    """The distance from every row of A to every row of B (or of A, without B).

    >>> pairwise_distances([[0, 0], [3, 4]])
    array([[0., 5.],
           [5., 0.]])
    """
    chosen, first = choose_metric(metric, p), as_table(A, "A")
    second = first if B is None else as_table(B, "B")
    return distance_matrix(*chosen.prepare_both(first, second), chosen)


def distance_matrix(a: np.ndarray, b: np.ndarray, metric: Metric) -> np.ndarray:
    """The distance from every row of a to every row of b."""
    if metric.kind != "function" and len(a) * b.size <= SMALL:
        return measure_all(metric, a, b)
    _check_room(len(a), len(b))
    distances = np.empty((len(a), len(b)))
    if metric.kind == "hamming" and object in (a.dtype, b.dtype):
        a, b = (codes.astype(float) for codes in as_codes(a, b))
    measure = _quickest(a, b, metric)
    is_symmetric = metric.kind != "function" and np.array_equal(a, b)

    def fill_block(block: slice) -> int:
        onward = slice(block.start if is_symmetric else 0, None)
        found = distances[block, onward] = measure(block, onward)
        if is_symmetric:
            distances[onward, block] = found.T
            np.minimum(distances[block, block], found[:, : len(found)], out=distances[block, block])
        return block.stop - block.start

    workers = threads.worker_count()
    most = min(max(64, 2**17 // len(b)), 2**22 // len(b), 2**29 // b.size)
    if metric.kind == "function":  # Yours is slow, and need not be safe on threads.
        workers, most = 1, 2**12 // len(b)
    with Progress(len(a), "Distances") as progress, threads.mapping(workers) as run:
        for done in run(fill_block, threads.shares(len(a), most, workers)):
            progress.advance(done)
    return distances


def _quickest(a: np.ndarray, b: np.ndarray, metric: Metric) -> Callable[[slice, slice], np.ndarray]:
    """A function that measures some rows of a against some rows of b."""
    name = "hamming" if metric.kind == "hamming" else SCIPY_NAMES.get(metric.p)
    if name:
        from scipy.spatial.distance import cdist

        return lambda down, across: cdist(a[down], b[across], name)
    if metric.kind != "function" and metric.p == 2:
        return _Products(a, b, metric).measure
    return lambda down, across: measure_all(metric, a[down], b[across])


class _Products:
    """|a - b|² = |a|² + |b|² - 2 a·b as one matrix product. Close pairs are measured again."""

    def __init__(self, a: np.ndarray, b: np.ndarray, metric: Metric) -> None:
        self.a, self.b, self.metric = a, b, metric
        centre = middle(b)
        with np.errstate(all="ignore"):
            left, right = a - centre, b - centre
            squares = [np.sum(each**2, axis=1) for each in (left, right)]
            self.left = np.column_stack([-2 * left, squares[0], np.ones(len(a))])
            self.right = np.column_stack([right, np.ones(len(b)), squares[1]])
        largest = max(each.max() for each in squares)
        self.is_sound = largest < 1e300
        self.runs = slices(self.left.shape[1], RUN)
        # The product errs by under terms · ε · (|a|² + |b|²), and |b|² ≤ 2|a|² + 2|a - b|².
        terms = self.runs[0].stop + len(self.runs) + 24
        share = terms * np.finfo(float).eps / (1e-12 if metric.kind == "cosine" else 2e-12)
        if largest < 2**50 and all((each == np.rint(each)).all() for each in (a, b)):
            share = 0
        self.trusted = 3 * share / max(1 - 2 * share, 1e-6) * squares[0].clip(max=1e300) + 1e-280

    def measure(self, down: slice, across: slice) -> np.ndarray:
        a, b = self.a[down], self.b[across]
        if not self.is_sound:
            return measure_all(self.metric, a, b)
        products = (self.left[down, run] @ self.right[across, run].T for run in self.runs)
        found = reduce(operator.iadd, products)
        close = np.flatnonzero(found <= self.trusted[down, None])
        if self.metric.kind == "cosine":  # Rows have length one.
            np.minimum(np.multiply(found, 0.5, out=found), 2, out=found)
        else:
            with np.errstate(invalid="ignore"):
                np.sqrt(found, out=found)
        found.ravel()[close] = measure_pairs(self.metric, a, b, *np.divmod(close, len(b)))
        return found


def _check_room(down: int, across: int) -> None:
    import psutil

    needed, free = 8 * down * across, psutil.virtual_memory().available
    if needed > free:
        raise ValueError(
            f"A table of {down:,} x {across:,} distances needs {needed / 1e9:,.1f} GB of memory, "
            f"but {free / 1e9:,.1f} GB is free. Use fewer rows at a time, or a model's "
            "kneighbors, which keeps only the nearest."
        )
