"""Ways to do the same work on many items. Each is like `map`."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Spread = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]
MOST_PROCESSES = 8


def in_threads(work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """For work that is mostly compiled kernels."""
    from sensorsift.analytics.compiled import CORES

    with ThreadPoolExecutor(CORES) as pool:
        yield from pool.map(work, items)


def in_processes(work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """For work that is mostly Python, and long enough to pay for starting them. A daemon may start none."""
    import loky

    count = min(loky.cpu_count(), MOST_PROCESSES)
    if count == 1 or multiprocessing.current_process().daemon:
        yield from map(work, items)
        return
    pool = loky.ProcessPoolExecutor(count, timeout=10)  # so they also end if we are killed
    try:
        futures = [pool.submit(work, item) for item in items]
        yield from (future.result() for future in futures)
    finally:
        pool.shutdown(kill_workers=True)
