"""SciPy's KD-tree proposes the neighbors, and one more to show that no other row could tie."""

from typing import Any

import numpy as np

from ..._support.blocks import CELLS, extremes, slices
from ..._support.metric import Metric
from ..._support.progress_bar import Progress
from . import brute, threads, tiles
from .ranking import NOBODY, Best, first_k
from .repeats import without_spare_copies

MARGIN = 1e-9  # The tree's distances and ours each round by about 1e-16 for every column.
SAFE_EXPONENT = 280  # The tree adds up p-th powers, which must stay within 1e-280 to 1e280.
THREADED_NEIGHBORS = 2**13
LEAF_SIZE = 32
CROWD = 9  # queries in a cell, where there are far more queries than rows
CACHED_ROWS = 2**16  # A larger tree answers twice as fast if nearby queries come together.


def is_crowded(rows: np.ndarray, queries: int, k: int) -> bool:
    """Whether the queries lie so close, as on a map's grid, that they can share candidates."""
    return rows.shape[1] <= 3 <= k and 2 * k + 8 <= len(rows) <= queries / 4 ** rows.shape[1]


def suits_kd_tree(metric: Metric, rows: np.ndarray, queries: int, k: int) -> bool:
    """Whether there are rows enough for so many columns. The figures come from measurement."""
    if metric.kind != "minkowski" or metric.p < 1:
        return False
    growth = 2.7 if metric.p in (2, np.inf) else 3.7
    return len(rows) >= (24 + k) * growth ** min(rows.shape[1], 30) or is_crowded(rows, queries, k)


def _quick_tree(rows: np.ndarray) -> Any:
    from scipy import spatial

    leaf_size = max(LEAF_SIZE, len(rows) // 100_000)  # or the nodes would fill too much memory
    return spatial.KDTree(rows, leaf_size, balanced_tree=False, compact_nodes=False)


def _cells(queries: np.ndarray) -> np.ndarray | None:
    """The number of each query's cell in a square lattice, unless they lie along a line."""
    low, high = extremes(queries)
    side = np.prod(((high - low) * (CROWD / len(queries)) ** (1 / len(low))) ** (1 / len(low)))
    if not side > (high - low).max() / 2**16:
        return None
    places = ((np.asfortranarray(queries) - low) / side).astype(int)
    cells = np.ravel_multi_index(tuple(places.T), places.max(axis=0) + 1)
    return cells.astype(np.min_scalar_type(cells.max()))  # Short numbers sort in linear time.


class KDTree:
    """A tree for finding up to `largest_k` neighbors."""

    def __init__(self, rows: np.ndarray, metric: Metric, k: int) -> None:
        self.rows, self.metric = rows, metric
        self.kept = without_spare_copies(rows, k)
        self.largest_k = len(rows) if self.kept is None else k
        distinct = rows if self.kept is None else rows[self.kept]
        self.tree = _quick_tree(distinct)
        self.longest = 10 ** (SAFE_EXPONENT / (1 if metric.p == np.inf else metric.p))

    def search(self, queries: np.ndarray, best: Best, progress: Progress) -> None:
        width = queries.shape[1]
        span = max(queries.max(), self.tree.maxes.max()) - min(queries.min(), self.tree.mins.min())
        if not 1 / self.longest < span < self.longest:
            brute.search(self.metric, queries, self.rows, best, progress)
            return

        cells = _cells(queries) if is_crowded(self.tree.data, len(queries), best.k) else None
        if cells is not None:
            order = cells.argsort(kind="stable")
        elif self.tree.n > CACHED_ROWS:
            order = _quick_tree(queries).indices
        else:
            order = np.arange(len(queries))

        def search_block(block: slice) -> int:
            waiting = order[block]
            if cells is not None:
                waiting = self._settle_by_cells(queries, waiting, cells.take(waiting), best)
            self._settle(queries, waiting, best)
            return block.stop - block.start

        work = width * min(self.tree.n, (best.k + LEAF_SIZE) * 2**width)  # a guess, for one query
        is_big = len(queries) * best.k >= THREADED_NEIGHBORS or len(queries) * work >= 2**22
        workers = threads.worker_count() if is_big else 1
        blocks = threads.shares(len(queries), min(CELLS // best.k, 2**27 // work), workers)
        with threads.mapping(workers) as run:
            for done in run(search_block, blocks):
                progress.advance(done)

    def _settle_by_cells(
        self, queries: np.ndarray, which: np.ndarray, cells: np.ndarray, best: Best
    ) -> np.ndarray:
        """Let queries in one small cell share their candidates, and return those left in doubt.

        No other row is nearer to a query than the last candidate is to the cell's centre, less
        the query's own distance from that centre.
        """
        asked = queries.take(which, axis=0)
        is_first = np.append(True, cells[1:] != cells[:-1])
        firsts, cell = np.flatnonzero(is_first), is_first.cumsum() - 1
        centres = np.add.reduceat(asked, firsts) / np.bincount(cell)[:, None]
        rough, picks = self.tree.query(
            centres, min(best.k * 3 // 2 + 5, self.tree.n), p=self.metric.p
        )

        columns = self.tree.data.T[:, picks].take(cell, axis=1)
        distances = self.metric.between(asked[:, None], np.moveaxis(columns, 0, -1))
        positions = (picks if self.kept is None else self.kept[picks]).take(cell, axis=0)
        distances, positions = first_k(distances, positions, best.k)
        reach = distances[:, -1] + self.metric.between(asked, centres.take(cell, axis=0))
        is_clear = rough[:, -1].take(cell) > reach * (1 + MARGIN) + 10 / self.longest
        positions[~is_clear] = NOBODY
        distances[~is_clear] = np.inf
        best.distances[which], best.positions[which] = distances, positions
        return which[~is_clear]

    def _settle(self, queries: np.ndarray, waiting: np.ndarray, best: Best) -> None:
        """Ask for more and more candidates until the last is clearly beyond the k-th."""
        count = best.k + 1
        while len(waiting) and count <= max(best.k + 1, self.tree.n // 4) and count <= self.tree.n:
            parts = slices(len(waiting), 2 * CELLS // count)
            waiting = np.concatenate([self._try(queries, waiting[p], count, best) for p in parts])
            count *= 3
        if len(waiting):
            rest = Best.empty(len(waiting), best.k)
            positions = np.arange(self.tree.n) if self.kept is None else self.kept
            tiles.search(self.metric, queries[waiting], self.tree.data, positions, rest)
            best.add(waiting, rest.distances, rest.positions)

    def _try(self, queries: np.ndarray, which: np.ndarray, count: int, best: Best) -> np.ndarray:
        """Settle those of the queries `which` that `count` candidates can, and return the rest."""
        rough, picks = self.tree.query(queries.take(which, axis=0), count, p=self.metric.p)
        is_clear = rough[:, -1] > rough[:, best.k - 1] * (1 + MARGIN) + 10 / self.longest
        settled, picks = which[is_clear], picks[is_clear, :-1]
        if len(settled):
            pairs = settled.repeat(count - 1), picks.ravel()
            distances = tiles.measure_pairs(self.metric, queries, self.tree.data, *pairs)
            positions = picks if self.kept is None else self.kept[picks]
            best.add(settled, distances.reshape(picks.shape), positions)
        return which[~is_clear]
