"""Screens: quick, rough scores that prove most rows too far away to be worth measuring.

`screen.score(queries)` gives a score for every query and row, and a function from a radius to a
limit. Its promise: a row within the radius, in exact arithmetic, scores at most the limit.
It gives None where it cannot promise that. docs/speed.md has the proofs.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._support.blocks import CELLS, slices
from .repeats import middle, sample


class Scores(NamedTuple):
    values: np.ndarray
    limit: Callable[[np.ndarray], np.ndarray]
    slack: np.ndarray | int = 0  # a guess at how far a row's limit lies above its score


class Screen:
    share = 1 / 16  # of the rows: if more get by, the next screen is quicker than measuring them

    def score(self, queries: np.ndarray) -> Scores | None:
        raise NotImplementedError


class Products(Screen):
    """Euclidean: |a - b|² = |a|² + |b|² - 2 a·b, so one matrix product scores every pair."""

    def __init__(self, rows: np.ndarray, precision: type) -> None:
        self.precision, self.limits = precision, np.finfo(precision)
        self.share = 1 / 128 if precision is np.float32 else self.share
        terms = rows.shape[1] + 4
        self.error = 2 * terms * float(self.limits.eps)  # as a share of |a|² + |b|²
        self.underflow = 8 * terms * float(self.limits.tiny)
        self.centre = _offset(rows)
        self.rows, squares = self._centred(rows)
        self.rows[:, -1] = squares * (1 - self.error)
        self.small = sample(squares[:, None], 31).min()
        self.is_sound = self.error < 0.01 and self._fit(squares)

    def _centred(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        padded = np.empty((len(rows), rows.shape[1] + 1), self.precision)
        centred = _less(rows, self.centre, padded[:, :-1])
        return padded, np.vecdot(centred, centred).astype(float)

    def _fit(self, squares: np.ndarray) -> bool:
        return bool(squares.max() < float(self.limits.max) / 8)

    def score(self, queries: np.ndarray) -> Scores | None:
        padded, squares = self._centred(queries)
        if not (self.is_sound and self._fit(squares)):
            return None
        padded[:, -1] = -0.5
        padded *= -2
        shift = self.underflow - squares * (1 - self.error)
        return Scores(
            (self.rows @ padded.T).T,  # In this layout the sieve is twice as quick.
            lambda radius: (radius**2 + shift).astype(self.precision),
            (2.2 * self.error * (squares + self.small)).astype(self.precision),
        )


class Shadows(Screen):
    """Euclidean, along a few perpendicular directions. No shadow is longer than what casts it."""

    share = 1 / 128

    def __init__(self, rows: np.ndarray, directions: np.ndarray) -> None:
        self.directions, self.centre = directions, _offset(rows)
        self.error = 2**-22 * (len(directions) + 4) * np.sqrt(directions.shape[1])
        parts = slices(len(rows), 4 * CELLS // rows.shape[1])
        shadows = np.vstack([self._centred(rows[part]) @ directions for part in parts])
        self.products = Products(shadows, np.float32)

    def _centred(self, rows: np.ndarray) -> np.ndarray:
        return _less(rows, self.centre, np.empty(rows.shape, np.float32))

    def score(self, queries: np.ndarray) -> Scores | None:
        centred = self._centred(queries)
        if (scored := self.products.score(centred @ self.directions)) is None:
            return None
        margin = 2 * self.error * np.sqrt(np.vecdot(centred, centred)) + 1e-18
        stretch = 1 + self.error
        return Scores(scored.values, lambda radius: scored.limit(radius * stretch + margin))


def leading_directions(rows: np.ndarray, queries: int) -> np.ndarray | None:
    """A few that hold most of the rows' spread, if there are such and finding them will pay."""
    count = min(rows.shape[1] // 3, 128)
    if count < 32 or queries < 4 * count or len(rows) < 100 * count:
        return None
    seen = rows[:: len(rows) // (12 * count)] - middle(rows)
    seen = np.nan_to_num((seen / np.abs(seen).max()).astype(np.float32))
    unseen, learnt = seen[:count], seen[count:]
    # Multiplying by the rows favours the directions in which they spread most.
    favoured = learnt.T @ (learnt @ learnt[:count].T)
    directions = np.linalg.qr(favoured.astype(float))[0].astype(np.float32)
    return directions if np.sum((unseen @ directions) ** 2) > 0.85 * np.sum(unseen**2) else None


class Levels(Screen):
    """Manhattan and Chebyshev, on coordinates rounded to a byte each."""

    def __init__(self, rows: np.ndarray, p: float) -> None:
        # Four gaps of up to 63 can be added up within a byte.
        self.top = 63 if p == 1 else 127
        self.combine: np.ufunc = np.add if p == 1 else np.maximum
        seen = np.sort(sample(rows), axis=0)
        outliers = len(seen) // 200
        self.low = seen[outliers]
        self.step = (seen[-1 - outliers] - self.low).max() / self.top
        self.columns, rounding = self._rounded(rows)
        self.rounding = rounding.max() + 1e-3

    def _rounded(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The levels, column by column, and how far the rounding moved each row."""
        columns, moved = np.empty(rows.shape[::-1], np.int8), np.empty(len(rows))
        for part in slices(len(rows), CELLS // rows.shape[1]):
            exact = ((rows[part] - self.low) / self.step).clip(0, self.top)
            levels = np.rint(exact)
            columns[:, part] = levels.astype(np.int8).T
            moved[part] = self.combine.reduce(np.abs(exact - levels), axis=1)
        return columns, moved

    def score(self, queries: np.ndarray) -> Scores | None:
        if not 1e-290 < self.step < np.inf:
            return None
        columns, rounding = self._rounded(queries)
        scores = _by_columns(columns, self.columns, _gaps, self.combine, self.top)
        return Scores(
            scores, lambda radius: _floor(radius / self.step + rounding + self.rounding, scores)
        )


class Mismatches(Screen):
    """Hamming: the exact number of columns that differ."""

    def __init__(self, rows: np.ndarray) -> None:
        small = self._as_bytes(rows)
        self.is_small = bool(small.min() >= 0)
        self.columns = np.ascontiguousarray((small if self.is_small else rows).T)

    @staticmethod
    def _as_bytes(rows: np.ndarray) -> np.ndarray:
        """Values that a byte cannot hold become -1."""
        small = rows.astype(np.int8)
        small[small != rows] = -1
        return small

    def score(self, queries: np.ndarray) -> Scores:
        columns = (self._as_bytes(queries) if self.is_small else queries).T
        scores = _by_columns(columns, self.columns, _differ, np.add, 1)
        return Scores(scores, lambda radius: _floor(radius * len(columns), scores))


class Direct(Screen):
    """SciPy's distances. They keep their accuracy however far apart the clusters lie."""

    NAMES = {1.0: "cityblock", 2.0: "sqeuclidean", np.inf: "chebyshev"}

    def __init__(self, rows: np.ndarray, p: float) -> None:
        self.rows, self.p = rows, p

    def score(self, queries: np.ndarray) -> Scores:
        from scipy.spatial.distance import cdist

        power = 2 if self.p == 2 else 1
        scores = cdist(queries, self.rows, self.NAMES[self.p])
        return Scores(
            scores, lambda radius: radius**power * (1 + 1e-15 * queries.shape[1]) + 1e-300
        )


def _offset(rows: np.ndarray) -> np.ndarray | None:
    """The rows' middle, if it is so far from the origin that it would swamp their digits."""
    centre = middle(rows)
    spread = np.sort(np.sum((sample(rows, 16) - centre) ** 2, axis=1))
    return centre if centre @ centre > 4 * spread[len(spread) // 4] else None


def _less(rows: np.ndarray, centre: np.ndarray | None, out: np.ndarray) -> np.ndarray:
    if centre is not None:
        return np.subtract(rows, centre, out=out)
    out[:] = rows  # twice as quick
    return out


def _by_columns(
    queries: np.ndarray, rows: np.ndarray, compare: Callable, combine: np.ufunc, largest: int
) -> np.ndarray:
    """Compare column by column, and combine in single bytes while those cannot overflow."""
    shape = queries.shape[1], rows.shape[1]
    run, scratch = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
    runs = slices(len(rows), 255 // largest if combine is np.add else len(rows))
    total = run if len(runs) == 1 else np.zeros(shape, np.min_scalar_type(len(rows) * largest))
    for part in runs:
        compare(queries[part.start, :, None], rows[part.start], run)
        for column in range(part.start + 1, part.stop):
            compare(queries[column, :, None], rows[column], scratch)
            combine(run, scratch, out=run)
        if total is not run:
            total += run
    return total


def _gaps(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    signed = out.view(np.int8)
    np.abs(np.subtract(a, b, out=signed), out=signed)


def _differ(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    np.not_equal(a, b, out=out.view(bool))


def _floor(limits: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.minimum(limits, np.iinfo(scores.dtype).max).astype(scores.dtype)
