"""The vote at every point of a square grid, with few searches and no guess.

From a tile's centre to any of its points, no distance changes by more than the tile's radius.
Where even that much could not turn the vote, one search settles the whole tile.
"""

import numpy as np

from ..models import KNNClassifier
from .marks import GRID

SIDES = (4, 2)  # of the tiles, in grid points


def predict_map(model: KNNClassifier, points: np.ndarray) -> np.ndarray:
    """`model.predict` on a `marks.grid`, but quicker, for classes that are numbered from 0."""
    if model.metric == "cosine":  # not a true metric
        return np.asarray(model.predict(points))
    grid = points.reshape(GRID, GRID, 2)
    cell = grid[[0, 1], [0, 1]]
    cell = model.scaler_.rescale(cell) if model.scaler_ else cell
    diagonal = float(model.index_.metric.between(*cell))
    k, classes = model.k, model.classes_[model.targets_]
    power = int(model.weights == "distance")  # A vote weighs 1 / distance**power.
    winners = np.full(grid.shape[:2], -1)
    for side in SIDES:
        is_open = winners[::side, ::side] < 0
        if k == len(classes) or not is_open.any():
            break
        centres = (grid[::side, ::side] + grid[side - 1 :: side, side - 1 :: side])[is_open] / 2
        radius = 0.501 * (side - 1) * diagonal  # with room for rounding
        distances, positions = model.kneighbors(centres, min(len(classes), k + k // 2 + 6))
        leaders = np.asarray(model.predict_from_neighbors(distances[:, :k], positions[:, :k]))
        agrees = classes[positions] == leaders[:, None]
        surely_votes = distances < distances[:, [k]] - 2 * radius
        may_vote = distances <= distances[:, [k - 1]] + 2 * radius
        support = np.sum((distances + radius) ** -power, axis=1, where=surely_votes & agrees)
        closest = np.maximum(distances - radius, 1e-300)
        against = np.sum(closest**-power, axis=1, where=may_vote & ~agrees)
        is_sure = (support > against) | ((power == 0) & (against < k / 2))
        is_sure &= ~may_vote[:, -1] | (positions.shape[1] == len(classes))  # No voter is unseen.
        tiles = winners.reshape(len(is_open), side, -1, side).swapaxes(1, 2)
        tiles[is_open] = np.where(is_sure, leaders, -1)[:, None, None]
    if (winners < 0).any():
        winners[winners < 0] = model.predict(grid[winners < 0])
    return winners.ravel()
