"""Brute force: the rows go by in slabs, and each slab meets the queries in blocks."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, repeat

import numpy as np

from ..._support.blocks import CELLS, slices
from ..._support.metric import Metric
from ..._support.progress_bar import Progress
from . import threads, tiles
from .ranking import Best
from .repeats import as_codes, sample
from .slabs import FEW_QUERIES, Slab, reach, screens_for

PAIRS = 2**23  # scored at one time, by all workers together
SLAB_CELLS = 2**24  # numbers in the rows that are made ready for screening at one time
THREADED_WORK = 2**32  # columns of pairs in a product. In less, threads mostly wait for each other.
SORTED_SLAB = 2048  # rows

Visit = tuple[slice | np.ndarray, np.ndarray]  # some rows, and the queries that must meet them


def search(
    metric: Metric, queries: np.ndarray, rows: np.ndarray, best: Best, progress: Progress
) -> None:
    """Fill `best`."""
    has_text, is_few = object in (queries.dtype, rows.dtype), len(queries) < FEW_QUERIES
    if metric.kind == "function" or (has_text and is_few):
        for block in slices(len(queries), 2**12 // len(rows)):
            tiles.search(metric, queries[block], rows, np.arange(len(rows)), best[block])
            progress.advance(block.stop - block.start)
        return
    if has_text:
        queries, rows = as_codes(queries, rows)

    workers, pairs, slab_rows, column = _plan(metric, queries, rows, best.k)
    visits: Iterator[Visit] = zip(slices(len(rows), slab_rows), repeat(np.arange(len(queries))))
    if column is not None:
        visits = _sweep(metric, queries, rows, column, min(slab_rows, SORTED_SLAB), best)

    def search_block(slab: Slab, which: np.ndarray) -> float:
        block = _as_run(which)
        best[block] = slab.search(queries[block], best[block])
        return len(which) * len(slab.rows) / len(rows)

    def search_alone(visit: Visit) -> Best:
        return make_slab(visit[0]).search(queries, Best.empty(len(queries), best.k))

    with threads.mapping(workers, long_products=rows.shape[1] >= 16 and not is_few) as run:
        make_slab = partial(Slab, metric, rows, best.k, screens_for(metric, rows, len(queries)))
        if is_few:  # They cannot be shared out, so the rows are.
            for found in run(search_alone, visits):
                best.add(slice(None), found.distances, found.positions)
        while group := list(islice(visits, workers)):
            slabs = list(run(make_slab, [part for part, _ in group]))
            for slab, (_, asking) in zip(slabs, group, strict=True):
                most = min(pairs // max(len(slab.rows), 2 * rows.shape[1]), CELLS // best.k)
                blocks = [asking[part] for part in threads.shares(len(asking), most, workers)]
                for done in run(partial(search_block, slab), blocks):
                    progress.advance(done)


def _plan(
    metric: Metric, queries: np.ndarray, rows: np.ndarray, k: int
) -> tuple[int, int, int, int | None]:
    """The workers, the pairs in a block, the rows in a slab, and any column to sort them by."""
    width, is_other_power = rows.shape[1], metric.p not in (1, 2, np.inf)
    by_products = metric.kind != "hamming" and metric.p == 2 and len(queries) >= FEW_QUERIES
    cost = 256 if is_other_power else 64  # of a pair, beside one in a matrix product
    cost, block_queries = (1, 512) if by_products else (cost, 128)
    work = len(queries) * (cost * len(rows) * (width + 32) + 2**14 * k)
    column = _telling_column(metric, queries, rows) if 8 * work >= THREADED_WORK else None
    # Matrix products have threads of their own, which suit short steps better than ours.
    is_long = work >= THREADED_WORK and (column is None or not by_products)
    workers = threads.worker_count() if is_long else 1
    pairs = min(PAIRS // max(2, workers), 2**34 // cost // width)  # No interrupt waits long.
    if width < 128 and (is_long or not by_products):
        pairs //= 2  # so that the scores stay in the cache
    slab_rows = max(pairs // min(len(queries), block_queries), 64 * k)
    slab_rows = min(slab_rows, SLAB_CELLS // max(2, workers) // width, PAIRS // 32)
    return workers, pairs, slab_rows, column


def _telling_column(metric: Metric, queries: np.ndarray, rows: np.ndarray) -> int | None:
    """A column whose gaps alone put most rows out of a query's reach, to judge by a sample."""
    if metric.kind != "minkowski" or len(rows) < SORTED_SLAB or len(queries) < FEW_QUERIES:
        return None
    asked, seen = sample(queries, 16), sample(rows, 128)
    second = np.sort(tiles.measure_all(metric, asked, seen))[:, 1]  # The first may be itself.
    beyond = (np.abs(asked[:, None] - seen) > second[:, None, None]).mean(axis=(0, 1))
    return int(beyond.argmax()) if beyond.max() > 0.4 else None


def _sweep(
    metric: Metric, queries: np.ndarray, rows: np.ndarray, column: int, size: int, best: Best
) -> Iterator[Visit]:
    """Slabs in order of a column. A query meets its own, and then those still within its reach."""
    order, at = rows[:, column].argsort(), queries[:, column]
    slabs = [order[part] for part in slices(len(rows), size)]
    ends = rows[[slab[[0, -1]] for slab in slabs], column]
    own = np.searchsorted(ends[:-1, 1], at)
    for is_own in (True, False):
        for number, (low, high) in enumerate(ends):
            is_near = np.maximum(low - at, at - high) <= reach(metric, best.radius, rows.shape[1])
            if len(asking := np.flatnonzero(is_near & ((own == number) == is_own))):
                yield np.sort(slabs[number]), asking


def _as_run(positions: np.ndarray) -> slice | np.ndarray:
    """Rising positions as a slice, which copies nothing, if they have no gaps."""
    first, last = positions[0], positions[-1]
    return slice(first, last + 1) if last - first < len(positions) else positions
