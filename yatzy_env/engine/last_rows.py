"""The object array [n] in which Gymnasium gives the last observations of the games that ended.

Making that array, and a view of each row for it, takes half as long as a step. So they are used
again, once the caller holds neither the array, nor a row, nor a view on either.
"""

from itertools import islice
from sys import getrefcount

import numpy as np

_MOST_KEPT = 3


def scattered(rows: np.ndarray, slots: np.ndarray, n: int) -> np.ndarray:
    """A new array with each row at its slot, and None elsewhere."""
    objects = np.empty(n, object)
    objects[slots] = np.fromiter(rows, object, len(rows))
    return objects


class LastRows:
    """A kernel writes into `arrays`: some first rows, and their slots."""

    def __init__(self, n: int, width: int) -> None:
        self._rows, self._slots = np.empty((n, width), np.float32), np.empty(n, np.int64)
        self._objects = np.empty(n, object)
        self.arrays = (self._rows, self._slots)
        self._views: list[np.ndarray] = []
        self._view_array = np.empty(0, object)  # the same, where they are quicker to scatter
        self._lent = 0
        self._unheld = self._holds()

    def _holds(self) -> int:
        return getrefcount(self._objects) + getrefcount(self._rows) - len(self._views)

    def lend(self, count: int) -> np.ndarray:
        """The object array with so many rows scattered in it."""
        if count > len(self._views):
            self._views.extend(self._rows[len(self._views) : 2 * count])
            self._view_array = np.fromiter(self._views, object)
        self._objects[self._slots[:count]] = self._view_array[:count]
        self._lent = count
        return self._objects

    def take_back(self) -> bool:
        """Whether the caller has let go of all that was lent."""
        if self._holds() != self._unheld:
            return False
        self._objects[self._slots[: self._lent]] = None
        # Each view is now held by the list, the array and the count itself.
        return sum(map(getrefcount, islice(self._views, self._lent))) == 3 * self._lent


def free_among(kept: list[LastRows], n: int, width: int) -> LastRows:
    """One of `kept` that nothing holds, or else a new one, which joins them."""
    for last_rows in reversed(kept):
        if last_rows.take_back():
            break
    else:
        kept[:] = [last_rows := LastRows(n, width), *kept[: _MOST_KEPT - 1]]
    return last_rows
