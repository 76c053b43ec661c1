"""Finding the few low scores among millions, with a single pass over them."""

import math

import numpy as np

Pairs = tuple[np.ndarray, np.ndarray]  # the positions of queries, in order, and of rows


class Sieve:
    """Scores with a line for each query. Rows are grouped, and a group's minimum speaks for it."""

    def __init__(self, scores: np.ndarray, k: int) -> None:
        self.scores, self.k, rows = scores, k, scores.shape[1]
        # Long runs of memory are quickest to compare, and a line is one run unless transposed.
        fewest = max(8 * k, math.isqrt(k * rows // 2), 2048 * (not scores.flags.f_contiguous))
        size = max(1, rows // fewest)
        self.groups = rows // size
        self.members = np.arange(0, rows, self.groups)  # of group 0. Group g has these plus g.
        whole, rest = np.split(scores, [size * self.groups], axis=1)
        self.minima = whole.reshape(len(scores), size, -1).min(axis=1)
        first = self.minima[:, : rest.shape[1]]
        np.minimum(first, rest, out=first)

    def kth_or_more(self) -> np.ndarray:
        """For each query, a score that k rows reach: the k-th smallest of the minima."""
        sortable = np.promote_types(self.scores.dtype, np.float32)  # NumPy sorts bytes slowly.
        minima = self.minima.astype(sortable, order="C")
        minima.sort()
        return minima[:, self.k - 1].astype(self.scores.dtype)

    def pairs(
        self, limits: np.ndarray, most: float, above: np.ndarray | None = None
    ) -> Pairs | None:
        """The pairs that score up to their query's limit, or None if there are more than `most`."""
        scores, rows = self.scores, self.scores.shape[1]
        is_open = self.minima <= limits[:, None]
        if above is not None:
            is_open &= (limits > above)[:, None]
        if np.count_nonzero(is_open) > is_open.size / 4:
            chosen = scores <= limits[:, None]
            if above is not None:
                chosen &= scores > above[:, None]
            return (
                np.divmod(np.flatnonzero(chosen), rows)
                if np.count_nonzero(chosen) <= most
                else None
            )
        groups, askers = np.divmod(np.flatnonzero(is_open.T), len(scores))
        down, across = (stride // scores.itemsize for stride in scores.strides)
        places = (askers * down + groups * across) + self.members[:, None] * across
        values = scores.ravel("K").take(places, mode="clip")
        chosen = values <= limits.take(askers)
        if above is not None:
            chosen &= values > above.take(askers)
        chosen[-1] &= groups + self.members[-1] < rows
        member, which = np.divmod(np.flatnonzero(chosen), len(askers))
        if len(which) > most:
            return None
        found = np.sort((askers << 32 | groups).take(which) + self.members.take(member))
        return found >> 32, found & 2**32 - 1
