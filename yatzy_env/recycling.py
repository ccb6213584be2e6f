"""Fresh output arrays, in memory that their caller has finished with.

The system clears every page of a large new array, which takes longer than a step does.
"""

import math
import weakref
from typing import Any

import numpy as np

_WORTH_RECYCLING = 2**17  # bytes
_CACHE_LINE = 64
_MOST_KEPT = 12  # a caller holds one step's outputs while the next step's are made


def aligned_bytes(size: int) -> np.ndarray:
    """Bytes that start on a cache line, so that few vector stores straddle two."""
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    return raw[-raw.ctypes.data % _CACHE_LINE :][:size]


class Recycler:
    def __init__(self) -> None:
        self._lent: list[tuple[np.ndarray, weakref.ref[np.ndarray]]] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Recycler, ()

    def empty(self, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
        """Like `np.empty`. Memory is used again only once no array or view on it is left."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if size < _WORTH_RECYCLING:
            return np.empty(shape, dtype)
        free = (
            i
            for i, (memory, user) in enumerate(self._lent)
            if len(memory) == size and user() is None
        )
        index = next(free, None)
        memory = aligned_bytes(size) if index is None else self._lent.pop(index)[0]
        # Through the memoryview, every later view has `whole` as its base, and keeps it alive.
        whole = np.frombuffer(memory.data, dtype)
        self._lent = [(memory, weakref.ref(whole)), *self._lent[: _MOST_KEPT - 1]]
        return whole.reshape(shape)
