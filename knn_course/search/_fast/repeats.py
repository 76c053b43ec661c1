"""Values and rows that repeat, and how to avoid comparing them again and again."""

from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np

from ..._support.blocks import CELLS, slices

SAMPLE = 512


def sample(rows: np.ndarray, most: int = SAMPLE) -> np.ndarray:
    """A few hundred rows from all over the table. They steer speed, never the answer."""
    size = max(16, min(most, CELLS // rows.shape[1]))
    return rows[:: max(1, len(rows) // size) | 1]


def middle(rows: np.ndarray) -> np.ndarray:
    """Roughly each column's median. It is one of the values, so whole numbers stay whole."""
    seen = sample(rows, 31)
    return np.sort(seen, axis=0)[len(seen) // 2]


def as_codes(*tables: np.ndarray) -> list[np.ndarray]:
    """The tables with a whole number for each value, equal where the values are equal."""
    codes: dict[Any, int] = defaultdict(count().__next__)
    return [
        np.fromiter(map(codes.__getitem__, each.flat), np.int32, each.size).reshape(each.shape)
        for each in tables
    ]


def without_spare_copies(rows: np.ndarray, k: int) -> np.ndarray | None:
    """The positions of the rows that matter, or None if there is little to gain.

    A row with k equal rows before it loses every tie to them, so it is never a neighbor.
    """
    if len(rows) < 2 * SAMPLE:
        return None
    seen = np.sort(_fingerprints(sample(rows)))
    if (seen[1:] == seen[:-1]).mean() < 0.02:
        return None
    order = _fingerprints(rows).argsort(kind="stable")
    is_copy = np.zeros(len(rows), bool)
    for part in slices(len(rows) - 1, CELLS // rows.shape[1]):
        is_copy[1:][part] = (rows[order[1:][part]] == rows[order[:-1][part]]).all(axis=1)
    places = np.arange(len(rows))
    earlier_copies = places - np.maximum.accumulate(np.where(is_copy, 0, places))
    kept = order[earlier_copies < k]
    return np.sort(kept) if len(kept) < len(rows) else None


def _fingerprints(rows: np.ndarray) -> np.ndarray:
    """A number for each row, equal for equal rows and seldom for others."""
    with np.errstate(all="ignore"):
        return np.einsum("ij,j->i", rows, np.sin(np.arange(1, rows.shape[1] + 1) ** 1.5))
