"""Runs a kernel over parts of a batch at once.

These are plain Python threads, since kernels release the GIL. Numba's own thread pools either
abort after a fork or cannot be entered from two threads, and users do both.
"""

import functools
import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def available_cores() -> int:
    """The cores that this process may use, or YATZY_THREADS where that is set."""
    limit = os.environ.get("YATZY_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="yatzy")


def in_parts(work: Callable[[slice], Result], size: int, threads: int, least: int) -> list[Result]:
    """Call `work` on slices that cover `range(size)`, each of `least` items or more."""
    count = min(threads, size // least)
    if count <= 1:
        return [work(slice(0, size))]
    edges = [size * part // count for part in range(count + 1)]
    own, *others = itertools.starmap(slice, itertools.pairwise(edges))
    futures = [_pool(os.getpid()).submit(work, part) for part in others]
    return [work(own), *(future.result() for future in futures)]
