"""Exact distances, measured in tiles that stay in the processor's cache."""

import numpy as np

from ..._support.blocks import CELLS, slices
from ..._support.metric import Metric
from .ranking import Best


def measure_all(metric: Metric, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The distance from every query to every row."""
    width = rows.shape[1]
    distances = np.empty((len(queries), len(rows)))
    for across in slices(len(rows), CELLS // width):
        tile = rows[across]
        for down in slices(len(queries), CELLS // tile.size):
            distances[down, across] = metric.between(queries[down, None], tile)
    return distances


def measure_pairs(
    metric: Metric, queries: np.ndarray, rows: np.ndarray, askers: np.ndarray, picks: np.ndarray
) -> np.ndarray:
    """The distance from queries[askers[i]] to rows[picks[i]], for every i."""
    distances = np.empty(len(picks))
    for part in slices(len(picks), CELLS // rows.shape[1]):
        pair = queries.take(askers[part], axis=0), rows.take(picks[part], axis=0)
        distances[part] = metric.between(*pair)
    return distances


def search(
    metric: Metric, queries: np.ndarray, rows: np.ndarray, positions: np.ndarray, best: Best
) -> None:
    """Let every one of the rows, which have these positions, compete for a place in `best`."""
    for across in slices(len(rows), max(CELLS, best.k)):
        for down in slices(len(queries), CELLS // (across.stop - across.start + best.k)):
            best.add(down, measure_all(metric, queries[down], rows[across]), positions[across])
