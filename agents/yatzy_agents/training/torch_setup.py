"""What training changes in its process, and puts back."""

import contextlib
import ctypes
import gc
import platform
from collections.abc import Iterator
from typing import Any

import torch

from yatzy_agents.learners.learner import generator_states, set_generator_states

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """By default glibc hands each freed tensor back to the system, and faults it in again.

    This cannot be undone, so it is only for a process of our own, such as `yatzy train`.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 512 * 2**20)


def release_memory() -> None:
    """Hand back what one stage of a run has freed, before the next takes its own."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextlib.contextmanager
def tuned_torch(threads: int) -> Iterator[None]:
    before, flushed = torch.get_num_threads(), not torch.tensor(1e-30) * 1e-10
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # the chances of hopeless moves would slow every product
    try:
        yield
    finally:
        torch.set_flush_denormal(flushed)
        torch.set_num_threads(before)


class OwnGenerators:
    """Within `with`, the global generators of Python, NumPy and torch are this object's own.

    So a learner may draw from them, as stable-baselines3 does, and neither disturbs its caller nor
    is disturbed by it. That includes the generator of its `device`.
    """

    def __init__(self, device: str = "cpu", states: Any = None) -> None:
        self._device, self._waiting = device, states or generator_states(device)

    def __enter__(self) -> None:
        """It swaps the two sets."""
        states, self._waiting = self._waiting, generator_states(self._device)
        set_generator_states(states, self._device)

    def __exit__(self, *_: object) -> None:
        self.__enter__()
