"""Fresh output arrays, in memory that their caller has finished with.

The system clears every page of a large new array, which takes longer than a step does.
"""

import math
from sys import getrefcount
from typing import Any

import numpy as np

_WORTH_REUSING = 2**15  # items
_CACHE_LINE, _HUGE_PAGE = 64, 2**21
_MOST_KEPT = 12  # a caller holds one step's outputs while the next step's are made


def aligned_bytes(size: int) -> np.ndarray:
    """Bytes that start on a cache line, so that few vector stores straddle two. Many bytes fill
    whole huge pages, which NumPy asks the system for, and which are quicker to write."""
    unit = _HUGE_PAGE if size >= _HUGE_PAGE else _CACHE_LINE
    raw = np.empty(size + -size % unit + unit, np.uint8)
    return raw[-raw.ctypes.data % unit :][:size]


def users(array: np.ndarray) -> int:
    """Rises with each view on an array's memory, since all of them refer to its one owner."""
    return getrefcount(array.base)


class BufferPool:
    def __init__(self) -> None:
        self._kept: list[tuple[tuple[Any, ...], np.ndarray, int]] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return BufferPool, ()

    def empty(self, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
        """Like `np.empty`. Memory is used again only once no array or view on it is left."""
        count, kind = math.prod(shape), (shape, dtype)
        if count < _WORTH_REUSING:
            return np.empty(shape, dtype)
        for kept_kind, array, unused in self._kept:
            if kept_kind == kind:
                lent = array.view()  # first, so that two threads never both find it free
                if users(array) == unused + 1:
                    return lent
        array = aligned_bytes(count * np.dtype(dtype).itemsize).view(dtype).reshape(shape)
        self._kept = [(kind, array, users(array)), *self._kept[: _MOST_KEPT - 1]]
        return array.view()
