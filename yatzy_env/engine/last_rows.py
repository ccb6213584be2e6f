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
    """A kernel writes into `arrays`: some first rows, their slots, and those slots' masks."""

    def __init__(self, n: int, width: int, actions: int) -> None:
        self._rows, self._slots = np.empty((n, width), np.float32), np.empty(n, np.int64)
        self._masks, self._objects = np.ones((n, actions), np.int8), np.empty(n, object)
        self.arrays = (self._rows, self._slots, self._masks)
        self._views: list[np.ndarray] = []
        self._lent = 0
        self._unheld = self._holds()

    def _holds(self) -> int:
        by_views = len(self._views)
        return sum(map(getrefcount, (self._objects, self._masks, self._rows))) - by_views

    def lend(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The object array with so many rows scattered in it, and the masks."""
        if count > len(self._views):
            self._views.extend(self._rows[len(self._views) : count])
        self._objects[self._slots[:count]] = np.fromiter(self._views, object, count)
        self._lent = count
        return self._objects, self._masks

    def take_back(self) -> bool:
        """Whether the caller has let go of all that was lent."""
        if self._holds() != self._unheld:
            return False
        self._objects[self._slots[: self._lent]] = None
        # Each view is now held by its list, and by the count itself.
        return sum(map(getrefcount, islice(self._views, self._lent))) == 2 * self._lent


def free_among(kept: list[LastRows], n: int, width: int, actions: int) -> LastRows:
    """One of `kept` that nothing holds, or else a new one, which joins them."""
    for last_rows in reversed(kept):
        if last_rows.take_back():
            break
    else:
        kept[:] = [last_rows := LastRows(n, width, actions), *kept[: _MOST_KEPT - 1]]
    return last_rows
