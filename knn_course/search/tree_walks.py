"""One query's walk through a KD-tree or a ball tree, step by step, under Euclidean distance.

A KD-tree cuts the rows into boxes. No row in a box is nearer to the query than the box's own edge,
so when even that is farther than the k-th neighbor found so far, the whole box is skipped.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.inputs import check_choice, check_k, is_whole
from ..distances import choose_metric
from .ball_tree import MARGIN, Ball, BallTree

TREES = {"kd_tree": "KD-tree", "ball_tree": "Ball tree"}
EUCLIDEAN = choose_metric("euclidean")


@dataclass(frozen=True, eq=False)
class Box:
    """A node of a KD-tree. Like a `Ball`, it has `rows`, a `depth`, and two children or none."""

    low: np.ndarray
    high: np.ndarray
    rows: np.ndarray
    children: tuple["Box", ...]
    depth: int

    @classmethod
    def of(cls, node: Any, low: np.ndarray, high: np.ndarray, depth: int = 0) -> "Box":
        """From a node of SciPy's tree, which knows its cut but not its corners."""
        if hasattr(node, "idx"):
            return cls(low, high, np.sort(node.idx), (), depth)
        is_cut = np.arange(len(low)) == node.split_dim
        less = cls.of(node.less, low, np.where(is_cut, node.split, high), depth + 1)
        greater = cls.of(node.greater, np.where(is_cut, node.split, low), high, depth + 1)
        return cls(low, high, np.concatenate([less.rows, greater.rows]), (less, greater), depth)


Region = Box | Ball


def level(region: Region, depth: int) -> list[Region]:
    """The regions after `depth` rounds of splitting. A leaf stays as it is."""
    if region.depth == depth or not region.children:
        return [region]
    return [part for child in region.children for part in level(child, depth)]


def _distance(a: np.ndarray, b: np.ndarray) -> float:
    return float(EUCLIDEAN.between(a[None], b[None])[0])


def _bound(region: Region, point: np.ndarray) -> float:
    """No row inside the region is nearer to the point than this."""
    if isinstance(region, Box):
        return _distance(point, point.clip(region.low, region.high))
    return _distance(point, region.centre) * (1 - MARGIN) - region.radius


def _nearest_last(region: Region, point: np.ndarray) -> Sequence[Region]:
    if isinstance(region, Box):
        return sorted(region.children, key=lambda box: -_bound(box, point))
    return sorted(region.children, key=lambda ball: _distance(point, ball.centre))[::-1]


class Walk:
    """What a search has done. `distances` and `positions` are of the nearest rows so far."""

    def __init__(self, tree: "Tree", point: np.ndarray, k: int, leaves: int | None) -> None:
        self.point, self.region_distances = point, 0
        self.opened: list[Region] = []  # leaves only
        self.skipped: list[Region] = []
        self.waiting = [tree.root]  # Some are left if the search is stopped early.
        to_rows = EUCLIDEAN.between(point[None], tree.rows)  # Only those in opened leaves are read.
        nearest = np.full(k, np.inf)
        while self.waiting and len(self.opened) != leaves:
            region = self.waiting.pop()
            if _bound(region, point) > nearest[-1]:
                self.skipped.append(region)
            elif region.children:
                self.waiting += _nearest_last(region, point)
                self.region_distances += len(region.children)
            else:
                self.opened.append(region)
                nearest = np.sort(np.append(nearest, to_rows[region.rows]))[:k]
        self.measured = np.sort(np.concatenate([leaf.rows for leaf in self.opened]))
        self.positions = self.measured[np.argsort(to_rows[self.measured], kind="stable")[:k]]
        self.distances = to_rows[self.positions]
        self.distances_computed = len(self.measured) + self.region_distances


class Tree:
    """Either kind of tree over the rows, under Euclidean distance."""

    def __init__(self, rows: np.ndarray, kind: str, leaf_size: int) -> None:
        from scipy.spatial import KDTree

        check_choice("tree", kind, tuple(TREES))
        check_count("leaf_size", leaf_size, 1)
        self.rows, self.name = rows, TREES[kind]
        self.root: Region
        if kind == "ball_tree":
            self.root = BallTree(rows, EUCLIDEAN, leaf_size).root
        else:
            self.root = Box.of(KDTree(rows, leaf_size).tree, rows.min(axis=0), rows.max(axis=0))

    def walk(self, point: np.ndarray, k: int, leaves: int | None = None) -> Walk:
        """Search for the point's k neighbors, stopping early once `leaves` have been opened."""
        check_k(k, len(self.rows), "X")
        if leaves is not None:
            check_count("leaves", leaves, 1)
        return Walk(self, point, k, leaves)


def check_count(name: str, value: Any, least: int) -> None:
    if not (is_whole(value) and value >= least):
        raise ValueError(f"{name} = {value!r} is not a count. Give a whole number from {least} up.")
