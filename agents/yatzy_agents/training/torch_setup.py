"""Settings of the process under which small networks train fastest on a CPU."""

import contextlib
import ctypes
import platform
from collections.abc import Iterator

import torch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@contextlib.contextmanager
def tuned_torch(threads: int) -> Iterator[None]:
    if platform.libc_ver()[0] == "glibc":
        # By default it hands each freed tensor back to the system, and faults it in again.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 512 * 2**20)
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # the chances of hopeless moves would slow every product
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
