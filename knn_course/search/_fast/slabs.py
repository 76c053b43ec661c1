"""A slab of rows: every pair with a query is screened, and the few that survive are measured."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from ..._support.metric import Metric
from . import screens, tiles
from .ranking import Best
from .repeats import without_spare_copies
from .sieve import Pairs, Sieve

FEW_QUERIES = 8  # Below this, making the rows ready costs more than it saves.
CREDIT = 2  # A screen that fails so many times more than it succeeds is given up.

Maker = Callable[[np.ndarray], screens.Screen]
SINGLE, DOUBLE = (partial(screens.Products, precision=one) for one in (np.float32, np.float64))


class Slab:
    """Some of the rows. `makers` has the search's screens, quickest first, with their credit."""

    def __init__(
        self,
        metric: Metric,
        rows: np.ndarray,
        k: int,
        makers: dict[Maker, int],
        part: slice | np.ndarray,
    ) -> None:
        self.metric, self.rows = metric, rows[part]
        self.positions = np.arange(part.start, part.stop) if isinstance(part, slice) else part
        if (kept := without_spare_copies(self.rows, k)) is not None:
            self.rows, self.positions = self.rows[kept], self.positions[kept]
        self.makers = makers if len(self.rows) > 2 * k + 16 else {}
        self.made: dict[Maker, screens.Screen] = {}
        self.lock = threading.Lock()
        next(self._screens(), None)  # now, while other threads do the same for their slabs

    def _screens(self) -> Iterator[tuple[Maker, screens.Screen, float]]:
        """Those still worth a try, each with the share of rows that it may let by."""
        for place, (make, credit) in enumerate(self.makers.items(), 1):
            if (is_last := place == len(self.makers)) or credit > 0:
                with self.lock, _screening():
                    screen = self.made[make] = self.made.get(make) or make(self.rows)
                yield make, screen, 1 / 2 if is_last else screen.share

    def search(self, queries: np.ndarray, best: Best) -> Best:
        """`best` once these rows have competed. A screen that lets too many by is passed over."""
        for make, screen, share in self._screens():
            most = len(queries) * (4 * best.k + share * len(self.rows))
            found = self._sift(screen, queries, best.copy(), most)
            self.makers[make] = min(self.makers[make] + (1 if found else -1), 4 * CREDIT)
            if found:
                return found
        tiles.search(self.metric, queries, self.rows, self.positions, best)
        return best

    def _sift(
        self, screen: screens.Screen, queries: np.ndarray, best: Best, most: float
    ) -> Best | None:
        with _screening():
            if (scored := screen.score(queries)) is None:
                return None
            sieve = Sieve(scored.values, best.k)

        @_screening()
        def limits() -> np.ndarray:
            return scored.limit(reach(self.metric, best.radius, queries.shape[1]))

        if np.isfinite(best.radius).all():  # Earlier slabs have usually set a tight radius.
            pairs = sieve.pairs(limits(), min(most, 16 * best.distances.size))
            if pairs is not None:
                return self._admit(pairs, queries, best)
        promising = sieve.kth_or_more() + scored.slack
        if (pairs := sieve.pairs(promising, most)) is None:
            return None
        self._admit(pairs, queries, best)
        if ((final := limits()) <= promising).all():
            return best
        pairs = sieve.pairs(final, most, above=promising)  # No row may compete twice.
        return None if pairs is None else self._admit(pairs, queries, best)

    def _admit(self, pairs: Pairs, queries: np.ndarray, best: Best) -> Best:
        askers, picks = pairs
        if len(askers):
            distances = tiles.measure_pairs(self.metric, queries, self.rows, askers, picks)
            best.add_pairs(askers, distances, self.positions.take(picks))
        return best


@contextmanager
def _screening() -> Iterator[None]:
    """NumPy's settings for rough work. Exact distances must keep the usual ones."""
    with np.errstate(all="ignore"):  # Screens check for overflow themselves.
        np.setbufsize(1024)  # NumPy copies lines shorter than its buffer. errstate restores it.
        yield


def _screened_power(metric: Metric) -> float:
    """Which of Manhattan, Euclidean and Chebyshev stands in for the metric."""
    return 1 if metric.p < 1.6 else 2 if metric.p < 6 else np.inf


@_screening()
def screens_for(metric: Metric, rows: np.ndarray, queries: int) -> dict[Maker, int]:
    p = _screened_power(metric)
    makers: list[Maker] = [SINGLE, DOUBLE] if p == 2 else [partial(screens.Levels, p=p)]
    makers = [*makers * (queries >= FEW_QUERIES), partial(screens.Direct, p=p)]
    if metric.kind == "hamming":
        makers = [screens.Mismatches]
    elif p != metric.p:
        makers = makers[:1]  # A stand-in is loose, however finely it works.
    elif p == 2 and (directions := screens.leading_directions(rows, queries)) is not None:
        makers.insert(0, partial(screens.Shadows, directions=directions))
    return dict.fromkeys(makers, CREDIT)


def reach(metric: Metric, radius: np.ndarray, width: int) -> np.ndarray:
    """A radius for the screens that holds every row whose computed distance is within `radius`."""
    radius = radius * (1 + 2e-15 * (width + 1000) / min(metric.p, 1)) + 1e-300
    if metric.kind == "cosine":
        return np.sqrt(2 * radius)  # the straight line between two rows of length one
    return radius * width ** max(0, 1 / _screened_power(metric) - 1 / metric.p)  # Hölder
