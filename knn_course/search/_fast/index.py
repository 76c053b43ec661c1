"""Training rows ready to be searched, by whichever algorithm suits them and the queries."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..._support.blocks import CELLS, slices
from ..._support.inputs import Table, check_choice, checked_neighbors, is_ordinary
from ..._support.metric import Metric
from ..._support.progress_bar import Progress
from ..ball_tree import BallTree
from ..tree_rules import check_tree
from . import brute, threads, tiles
from .kd_tree import KDTree, suits_kd_tree
from .ranking import Best

ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")
BATCH_NEIGHBORS = 2**20  # Memory does not grow with the number of queries.
BATCH_VOTES = 2**21


def copy_rows(table: Table, metric: Metric) -> np.ndarray:
    """A table's rows, shared with nobody."""
    if len(table) * table.width < 16 * CELLS or not table.is_numeric:
        return metric.read(table, copy=True)
    given, rows = np.asarray(table.data), np.empty(table.data.shape)

    def copy(block: slice) -> bool:
        rows[block] = given[block]
        return is_ordinary(rows[block])  # while it is still in the cache

    workers = threads.worker_count() if rows.size > 64 * CELLS else 1
    with threads.mapping(workers) as run:
        is_fine = all(
            run(copy, slices(len(rows), (8 if workers > 1 else 1) * CELLS // table.width))
        )
    return rows if is_fine else metric.read(table, copy=True)


def is_small(metric: Metric, rows: np.ndarray, queries: int) -> bool:
    """Whether measuring every pair would finish before a cleverer search had been set up."""
    return metric.kind != "function" and queries * len(rows) * (rows.shape[1] + 8) <= 2**17


class Index:
    """Training rows, ready to be searched. A tree is built when it is first needed."""

    def __init__(self, rows: np.ndarray, metric: Metric, algorithm: str = "auto") -> None:
        check_choice("algorithm", algorithm, ALGORITHMS)
        if algorithm.endswith("tree"):
            check_tree(algorithm, metric, rows)
        self.rows, self.metric, self.algorithm = rows, metric, algorithm
        # Up to so many, the plain search is the quickest: beyond, its stable sort is too slow.
        few = min(2**11 // len(rows), 2**17 // rows.size)
        self.few_queries = 0 if algorithm.endswith("tree") else few
        self._kd_tree: KDTree | None = None

    @cached_property
    def ball_tree(self) -> BallTree:
        """The ball tree of these rows, with its count of `distances_computed`."""
        return BallTree(self.rows, self.metric)

    def batches(
        self, queries: np.ndarray, k: int, classes: int = 0
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """(distances, positions) in batches small enough to count votes for so many classes."""
        with Progress(len(queries), "Neighbors") as progress:
            for batch in slices(len(queries), BATCH_NEIGHBORS // k):
                best = Best.empty(batch.stop - batch.start, k)
                self._search(queries[batch], best, progress)
                for part in slices(len(best.radius), BATCH_VOTES // (k + classes)):
                    yield best.distances[part], best.positions[part]

    def nearest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """(distances, positions) of each query's k nearest rows; ties go to the earlier row."""
        best = Best.empty(len(queries), k)
        with Progress(len(queries), "Neighbors") as progress:
            for batch in slices(len(queries), BATCH_NEIGHBORS // k):
                self._search(queries[batch], best[batch], progress)
        return best.distances, best.positions

    def nearest_others(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each training row's k nearest rows, leaving out the row itself but not its copies."""
        distances, positions = self.nearest(self.rows, k + 1)
        itself = positions == np.arange(len(positions))[:, None]
        itself[~itself.any(axis=1), -1] = True  # Earlier copies crowded it out: drop the last.
        return distances[~itself].reshape(-1, k), positions[~itself].reshape(-1, k)

    def _search(self, queries: np.ndarray, best: Best, progress: Progress) -> None:
        rows, metric, algorithm = self.rows, self.metric, self.algorithm
        if algorithm == "ball_tree":
            self.ball_tree.search(queries, best, progress)
        elif algorithm != "kd_tree" and is_small(metric, rows, len(queries)):
            tiles.search(metric, queries, rows, np.arange(len(rows)), best)
        elif algorithm == "kd_tree" or (
            algorithm == "auto" and suits_kd_tree(metric, rows, len(queries), best.k)
        ):
            if self._kd_tree is None or self._kd_tree.largest_k < best.k:
                self._kd_tree = KDTree(rows, metric, best.k)
            self._kd_tree.search(queries, best, progress)
        else:
            brute.search(metric, queries, rows, best, progress)
        checked_neighbors(best.distances, best.positions)
