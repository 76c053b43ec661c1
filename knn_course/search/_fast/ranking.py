"""Ranking and ties. Every algorithm hands its candidates, with their exact distances, to this."""

from dataclasses import dataclass

import numpy as np

from ..._support.blocks import CELLS, slices

POSITION_BITS = 40
NOBODY = 2**POSITION_BITS - 1  # The position in a place that no row has taken yet.


def first_k(distances: np.ndarray, positions: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each query's k nearest candidates, in order. A tie goes to the earlier row."""
    # A stable sort would say this in one line, but is several times slower.
    order = distances.argsort(axis=1)
    order += np.arange(0, order.size, order.shape[1])[:, None]
    leading = distances.take(order[:, : k + 1])
    if not (leading[:, 1:] == leading[:, :-1]).any():
        return leading[:, :k], positions.take(order[:, :k])
    # Number the distinct distances, and sort by that number followed by the position's bits.
    ordered = distances.take(order)
    keys = np.zeros(order.shape, np.int64)
    keys[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    keys = keys.cumsum(axis=1) << POSITION_BITS | positions.take(order)
    keys.sort(axis=1)
    return leading[:, :k], keys[:, :k] & NOBODY


@dataclass
class Best:
    """The k nearest rows found so far, for each of several queries."""

    distances: np.ndarray
    positions: np.ndarray

    @classmethod
    def empty(cls, queries: int, k: int) -> "Best":
        return cls(np.full((queries, k), np.inf), np.full((queries, k), NOBODY))

    @property
    def k(self) -> int:
        return self.distances.shape[1]

    @property
    def radius(self) -> np.ndarray:
        """A row farther away than this cannot be among the query's k nearest."""
        return self.distances[:, -1]

    def __getitem__(self, which: slice | np.ndarray) -> "Best":
        return Best(self.distances[which], self.positions[which])

    def __setitem__(self, which: slice | np.ndarray, other: "Best") -> None:
        self.distances[which], self.positions[which] = other.distances, other.positions

    def copy(self) -> "Best":
        return Best(self.distances.copy(), self.positions.copy())

    def add(self, which: slice | np.ndarray, distances: np.ndarray, positions: np.ndarray) -> None:
        """Let new candidates compete: a line of distances for each of the queries `which`."""
        if positions.ndim == 1:
            positions = positions[None].repeat(len(distances), axis=0)
        if distances.shape[1] < self.k or (self.positions[which, 0] != NOBODY).any():
            distances = np.concatenate([self.distances[which], distances], axis=1)
            positions = np.concatenate([self.positions[which], positions], axis=1)
        self.distances[which], self.positions[which] = first_k(distances, positions, self.k)

    def add_pairs(self, askers: np.ndarray, distances: np.ndarray, positions: np.ndarray) -> None:
        """The same for a flat list of candidates, in order of the query that each belongs to."""
        counts = np.bincount(askers)
        if len(counts) and counts.min() == counts.max():
            shape = len(counts), -1
            self.add(slice(len(counts)), distances.reshape(shape), positions.reshape(shape))
            return
        starts = counts.cumsum() - counts
        waiting = np.flatnonzero(counts)
        while len(waiting):
            # Lists of similar length go together, so that little padding has to be sorted.
            is_short = counts[waiting] <= 2 * counts[waiting].mean() + 8
            short, waiting = waiting[is_short], waiting[~is_short]
            places = np.arange(counts[short].max())
            for part in slices(len(short), 2 * CELLS // (len(places) + self.k)):
                which = short[part]
                picks, padding = starts[which, None] + places, places >= counts[which, None]
                near, rows = distances.take(picks, mode="clip"), positions.take(picks, mode="clip")
                near[padding], rows[padding] = np.inf, NOBODY
                self.add(which, near, rows)
