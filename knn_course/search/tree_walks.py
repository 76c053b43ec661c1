"""One query's walk through a KD-tree or a ball tree, step by step, under Euclidean distance.

A KD-tree cuts the rows into boxes. No row in a box is nearer to the query than the box's own edge,
so when even that is farther than the k-th neighbor found so far, the whole box is skipped.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.inputs import check_choice, check_k, is_whole
from ..distances import choose_metric
from .ball_tree import Ball, BallTree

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

    def bound(self, point: np.ndarray) -> float:
        """No row inside is nearer to the point than this."""
        return float(EUCLIDEAN.between(point[None], point.clip(self.low, self.high)[None])[0])


def walk_boxes(
    root: Box, point: np.ndarray, k: int, to_rows: np.ndarray
) -> Iterator[tuple[Box, bool]]:
    """The KD-tree search: each box that it comes to, and whether it goes in."""
    nearest, waiting = np.full(k, np.inf), [root]
    while waiting:
        box = waiting.pop()
        is_near = box.bound(point) <= nearest[-1]
        yield box, is_near
        if is_near and box.children:  # The nearer half goes on top, to be taken first.
            waiting += sorted(box.children, key=lambda half: -half.bound(point))
        elif is_near:
            nearest = np.sort(np.append(nearest, to_rows[box.rows]))[:k]


Region = Box | Ball


def level(region: Region, depth: int) -> list[Region]:
    """The regions after `depth` rounds of splitting. A leaf stays as it is."""
    if region.depth == depth or not region.children:
        return [region]
    return [part for child in region.children for part in level(child, depth)]


@dataclass
class Walk:
    """What a search has done. `distances` and `positions` are of the nearest rows so far."""

    point: np.ndarray
    opened: list[Region]  # leaves only
    skipped: list[Region]
    waiting: list[Region]  # not yet decided, in a search that was stopped early
    measured: np.ndarray
    region_distances: int
    distances: np.ndarray
    positions: np.ndarray

    @property
    def distances_computed(self) -> int:
        return len(self.measured) + self.region_distances


class Tree:
    """Either kind of tree over the rows, under Euclidean distance."""

    def __init__(self, rows: np.ndarray, kind: str, leaf_size: int) -> None:
        from scipy.spatial import KDTree

        check_choice("tree", kind, tuple(TREES))
        check_count("leaf_size", leaf_size, 1)
        self.rows, self.name = rows, TREES[kind]
        self.root: Region
        if kind == "ball_tree":
            self.balls = BallTree(rows, EUCLIDEAN, leaf_size)
            self.root = self.balls.root
        else:
            self.root = Box.of(KDTree(rows, leaf_size).tree, rows.min(axis=0), rows.max(axis=0))

    def walk(self, point: np.ndarray, k: int, leaves: int | None = None) -> Walk:
        """Search for the point's k neighbors, stopping early once `leaves` have been opened."""
        check_k(k, len(self.rows), "X")
        if leaves is not None:
            check_count("leaves", leaves, 1)
        to_rows = EUCLIDEAN.between(point[None], self.rows)  # Only those in opened leaves are read.
        opened: list[Region] = []
        skipped: list[Region] = []
        waiting: list[Region] = [self.root]
        region_distances = 0
        steps: Iterator[tuple[Region, bool]]
        if isinstance(self.root, Box):
            steps = walk_boxes(self.root, point, k, to_rows)
        else:
            steps = (step[:2] for step in self.balls.trace(point, k).steps)
        for region, is_opened in steps:
            waiting.remove(region)
            if not is_opened:
                skipped.append(region)
            elif region.children:
                waiting += region.children
                region_distances += len(region.children)
            else:
                opened.append(region)
                if len(opened) == leaves:
                    break
        measured = np.sort(np.concatenate([leaf.rows for leaf in opened]))
        best = measured[np.argsort(to_rows[measured], kind="stable")[:k]]
        return Walk(
            point, opened, skipped, waiting, measured, region_distances, to_rows[best], best
        )


def check_count(name: str, value: Any, least: int) -> None:
    if not (is_whole(value) and value >= least):
        raise ValueError(f"{name} = {value!r} is not a count. Give a whole number from {least} up.")
