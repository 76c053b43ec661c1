"""The vote at every point of a square grid, with few searches and no guess.

From a tile's centre to any of its points, no distance changes by more than the tile's radius.
Where even that much could not turn the vote, one search settles the whole tile.
"""

from collections.abc import Callable

import numpy as np

SIDES = (4, 2)  # of the tiles, in grid points


def vote_on_grid(
    grid: np.ndarray,
    diagonal: float,
    search: Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]],
    decide: Callable[[np.ndarray, np.ndarray], np.ndarray],
    classes: np.ndarray,
    k: int,
    power: int,
) -> np.ndarray:
    """Class numbers, under a true metric and weights of 1 / distance**power.

    `diagonal` is the distance across one cell, and `classes` has each training row's number.
    """
    winners = np.full(grid.shape[:2], -1)
    for side in SIDES:
        is_open = winners[::side, ::side] < 0
        if k == len(classes) or not is_open.any():
            break
        centres = (grid[::side, ::side] + grid[side - 1 :: side, side - 1 :: side])[is_open] / 2
        radius = 0.501 * (side - 1) * diagonal  # with room for rounding
        distances, positions = search(centres, min(len(classes), k + k // 2 + 6))
        leaders = decide(distances[:, :k], positions[:, :k])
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
        winners[winners < 0] = decide(*search(grid[winners < 0], k))
    return winners.ravel()
