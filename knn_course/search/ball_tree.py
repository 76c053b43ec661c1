"""A ball tree. It relies on the triangle inequality alone, so it serves any true metric.

No row in a ball is nearer to a query than the distance to the ball's centre, less its radius.
When even that is farther than the k-th neighbor found so far, the whole ball is skipped.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from .._support.blocks import slices
from .._support.metric import Metric
from .._support.progress_bar import Progress
from .._support.types import MetricChoice
from ..distances import choose_metric
from ._fast.ranking import Best
from ._fast.tiles import measure_all, measure_pairs
from .tree_rules import check_tree

# Rounding can bend the triangle inequality, so a ball is skipped only by a clear margin:
# this share of the distances involved. It leaves room for a function that works in float32.
MARGIN = 1e-5


@dataclass(frozen=True, eq=False)
class Ball:
    """Every one of `rows` (positions in the table) lies within `radius` of the row `centre`."""

    centre: np.ndarray
    radius: float
    rows: np.ndarray = field(repr=False)
    children: tuple["Ball", ...] = field(repr=False)  # two smaller balls, or none in a leaf
    depth: int

    def walk(self) -> Iterator["Ball"]:
        """This ball and all those inside it, parents first."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Trace:
    """What one query did. `steps` has (ball, whether it was opened, k-th distance by then)."""

    steps: list[tuple[Ball, bool, float]]
    distances: np.ndarray
    positions: np.ndarray
    distances_computed: int

    @property
    def visited(self) -> list[Ball]:
        return [ball for ball, opened, _ in self.steps if opened]

    @property
    def skipped(self) -> list[Ball]:
        return [ball for ball, opened, _ in self.steps if not opened]


class BallTree:
    """Rows in balls within balls. `distances_computed` counts the work of all queries so far.

    >>> tree = BallTree(np.arange(100.0)[:, None], leaf_size=4)
    >>> trace = tree.trace([41.7], k=2)
    >>> trace.positions.tolist(), trace.distances_computed < 25
    ([42, 41], True)
    """

    def __init__(
        self, rows: np.ndarray, metric: MetricChoice | Metric = "euclidean", leaf_size: int = 64
    ) -> None:
        self.rows = np.array(rows, order="C")  # a copy, which the caller's edits cannot reach
        self.metric = metric if isinstance(metric, Metric) else choose_metric(metric)
        check_tree("ball_tree", self.metric, self.rows)
        self.leaf_size = max(1, leaf_size)
        self.distances_computed = 0
        with Progress(len(rows), "Ball tree") as progress:
            self.root = self._build(np.arange(len(rows)), 0, progress)
        self.distances_to_build, self.distances_computed = self.distances_computed, 0

    def _build(self, members: np.ndarray, depth: int, progress: Progress) -> Ball:
        """Find two rows far apart, and split the rest in halves by which of them is nearer."""
        to_first = self._from_row(members[0], members)
        to_one = self._from_row(members[to_first.argmax()], members)
        to_other = self._from_row(members[to_one.argmax()], members)
        # The centre is a row, the most central between those two: text has no mean.
        middle = members[np.maximum(to_one, to_other).argmin()]
        centre, radius = self.rows[middle], float(self._from_row(middle, members).max())
        if len(members) <= self.leaf_size:
            progress.advance(len(members))
            return Ball(centre, radius, members, (), depth)
        halves = np.array_split(members[np.argsort(to_one - to_other, kind="stable")], 2)
        children = tuple(self._build(np.sort(half), depth + 1, progress) for half in halves)
        return Ball(centre, radius, members, children, depth)

    def nearest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """(distances, positions) of each query's k nearest rows."""
        best = Best.empty(len(queries), k)
        with Progress(len(queries), "Neighbors") as progress:
            self.search(np.ascontiguousarray(queries), best, progress)
        return best.distances, best.positions

    def trace(self, query: np.ndarray, k: int) -> Trace:
        """Search for one query, and keep a record of every ball that it came to."""
        best, before = Best.empty(1, k), self.distances_computed
        steps: list[tuple[Ball, bool, float]] = []
        self._visit(self.root, np.array([query]), np.arange(1), np.zeros(1), best, steps)
        return Trace(steps, best.distances[0], best.positions[0], self.distances_computed - before)

    def search(self, queries: np.ndarray, best: Best, progress: Progress) -> None:
        """Fill `best`. Queries travel in groups for speed, but each takes its own route."""
        for group in slices(len(queries), 16 if self.metric.kind == "function" else 2048):
            size = group.stop - group.start
            self._visit(self.root, queries[group], np.arange(size), np.zeros(size), best[group])
            progress.advance(size)

    def _visit(
        self,
        ball: Ball,
        queries: np.ndarray,
        which: np.ndarray,
        to_centre: np.ndarray,
        best: Best,
        steps: list[tuple[Ball, bool, float]] | None = None,
    ) -> None:
        """Take the queries `which` into the ball, except those for which it is too far away."""
        if not len(which):
            return
        is_far = to_centre * (1 - MARGIN) > ball.radius + best.radius[which] + 1e-300
        if steps is not None:
            steps.append((ball, not is_far[0], float(best.radius[0])))
        which = which[~is_far]
        if not len(which):
            return
        if not ball.children:
            best.add(which, self._measure(queries[which], self.rows[ball.rows]), ball.rows)
            return
        left, right = ball.children
        to_left, to_right = self._measure(queries[which], np.array([left.centre, right.centre])).T
        first = to_left <= to_right  # The nearer ball goes first: it may rule out the other.
        self._visit(left, queries, which[first], to_left[first], best, steps)
        self._visit(right, queries, which, to_right, best, steps)
        self._visit(left, queries, which[~first], to_left[~first], best, steps)

    def _from_row(self, row: int, others: np.ndarray) -> np.ndarray:
        self.distances_computed += len(others)
        return measure_pairs(self.metric, self.rows, self.rows, np.full(len(others), row), others)

    def _measure(self, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        self.distances_computed += len(queries) * len(rows)
        return measure_all(self.metric, queries, rows)
