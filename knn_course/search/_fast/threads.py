"""Sharing blocks of work among the processor's cores."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from ..._support.blocks import slices

MOST_WORKERS = 8
_cores = threading.Lock()  # One search at a time, or two could restore BLAS's setting wrongly.


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    # Once it has freed a large block, glibc reuses memory, and stops asking for fresh pages.
    np.empty(2**24, np.uint8)
    return ThreadpoolController().select(user_api="blas")


def worker_count() -> int:
    """As many threads as NumPy's own matrix products may use, so that OMP_NUM_THREADS counts."""
    allowed = [library.num_threads for library in _blas().lib_controllers]
    return min(MOST_WORKERS, max(allowed, default=os.cpu_count() or 1))


def shares(total: int, most: int, workers: int) -> list[slice]:
    """Blocks of at most `most`, so many that the workers finish together."""
    rounds = -(-total // (max(1, most) * workers))
    return slices(total, -(-total // (rounds * workers)))


@contextmanager
def mapping(workers: int, long_products: bool = False) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` on so many threads. An error or an interrupt drops the work not yet begun."""
    # BLAS's own threads would compete with ours, and once woken they spin for a while.
    with _cores, _blas().limit(limits=None if long_products and workers == 1 else 1):
        if workers == 1:
            yield map
            return
        pool = ThreadPoolExecutor(workers)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)
