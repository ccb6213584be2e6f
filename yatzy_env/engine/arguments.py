"""Checks what callers pass to `Games`, since kernels check nothing."""

from typing import Any

import numpy as np

from yatzy_env.compiled import kernel
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules.dice import N_DICE, N_FACES, THROW_DIGITS
from yatzy_env.rules.tables import Integers


def whole_number(value: Any, low: int, high: int, rule: str) -> int:
    if not isinstance(value, int | np.integer) or not low <= value <= high:
        raise YatzyError(f"{rule}, not {shown(value)}")
    return int(value)


def integers(values: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != shape or (array.dtype.kind not in "iu" and array.size):
        raise YatzyError(
            f"{what} must be integers of shape {list(shape)}, not {array.dtype} {list(array.shape)}"
        )
    return np.ascontiguousarray(array, np.int64)


def throws(dice: Any, count: int) -> np.ndarray:
    dice = integers(dice, (count, N_DICE), "dice")
    if ((dice < 1) | (dice > N_FACES)).any():
        raise YatzyError("given dice must show 1 to 6, in all five slots")
    return (dice - 1) @ THROW_DIGITS


@kernel
def _ascends_below(which: Integers, n: int) -> bool:
    ascends = len(which) == 0 or 0 <= which[0] <= which[-1] < n
    for j in range(len(which) - 1):
        ascends &= which[j] < which[j + 1]
    return ascends


def _is_plain(which: Any, every: np.ndarray) -> bool:
    """Whether `which` is as a kernel takes it, and names no slot twice."""
    is_like = type(which) is np.ndarray and which.dtype == every.dtype and which.strides == (8,)
    return is_like and _ascends_below(which, len(every))


def slots(which: Any, every: np.ndarray) -> np.ndarray:
    """The slots that `which` chooses among `every` one."""
    if which is None or which is every:
        return every
    if _is_plain(which, every):
        return which
    try:
        return every[list(which) if isinstance(which, tuple) else which].ravel()
    except IndexError as error:
        raise YatzyError(f"`which` must choose among {len(every)} games: {error}") from None


def distinct_slots(which: Any, every: np.ndarray) -> np.ndarray:
    """As `slots`, for a call that changes them."""
    chosen = slots(which, every)
    if chosen is not every and chosen is not which and not _is_plain(chosen, every):
        names, counts = np.unique(chosen, return_counts=True)
        if counts.max(initial=0) > 1:
            raise YatzyError(f"`which` names slot {names[counts.argmax()]} twice: name it once")
    return chosen


def each_once(which: Any, every: np.ndarray) -> np.ndarray:
    """As `slots`, for a call that means the same however often it names one."""
    chosen = slots(which, every)
    return chosen if chosen is every or _is_plain(chosen, every) else np.unique(chosen)
