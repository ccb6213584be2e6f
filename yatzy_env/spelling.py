"""Reads dice, numbers and box names as people type them, in English or Persian."""

import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping

import numpy as np

from yatzy_env.dice import N_DICE, N_FACES
from yatzy_env.errors import YatzyError, shown, suggestion
from yatzy_env.rules import BOXES

PERSIAN_BOXES = (
    "یک‌ها",
    "دوها",
    "سه‌ها",
    "چهارها",
    "پنج‌ها",
    "شش‌ها",
    "سه‌تایی",
    "چهارتایی",
    "فول هاوس",
    "ردیف کوتاه",
    "ردیف بلند",
    "یاتزی",
    "شانس",
)
_ARABIC_TO_PERSIAN = str.maketrans("يىك", "ییک")


def folded(name: object) -> str:
    """A name without case, spaces, hyphens or joiners, and with Persian forms of letters."""
    text = unicodedata.normalize("NFKC", str(name)).casefold().translate(_ARABIC_TO_PERSIAN)
    return "".join(filter(str.isalnum, text)).replace("yahtzee", "yatzy")


_BOX_INDEX = {
    folded(name): box for names in (BOXES, PERSIAN_BOXES) for box, name in enumerate(names)
} | {folded(f"{count} of a kind"): count + 3 for count in (3, 4)}


def read_box(name: object) -> int:
    """The number of the box that a name stands for."""
    if isinstance(name, str) and name in BOXES:
        return BOXES.index(name)
    if not isinstance(name, str) or folded(name) not in _BOX_INDEX:
        raise YatzyError(f"unknown box {shown(name)}: {suggestion(name, BOXES)}")
    return _BOX_INDEX[folded(name)]


def read_number(value: object, what: str) -> int:
    """A whole number, also from 12.0 or from text in Latin, Persian or Arabic digits."""
    if type(value) is int:
        return value
    if isinstance(value, str) and re.fullmatch(r"\s*-?\d{1,18}\s*", value):
        return int(value)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    raise YatzyError(f"{what} must be a whole number, not {shown(value)}")


def read_dice(value: object, what: str = "dice") -> tuple[int, ...]:
    """Up to five faces, ascending, from a list, from "11666" or from "1 1 6 6 6"."""
    faces: Iterable[object]
    if isinstance(value, int) and not isinstance(value, bool):
        value = shown(value)
    if isinstance(value, str):
        faces = re.sub(r"[\s,،;\u200c-\u200f]|(?<=\d)-", "", value)
    elif isinstance(value, list | tuple | np.ndarray):
        faces = value
    else:
        raise YatzyError(f'{what} must be a list of faces or text like "11666", not {shown(value)}')
    faces = list(faces)
    if len(faces) > N_DICE:
        raise YatzyError(f"{what} holds more than five dice: {shown(value)}")
    dice = sorted(read_number(face, f"each die in {what}") for face in faces)
    if dice and not 1 <= dice[0] <= dice[-1] <= N_FACES:
        raise YatzyError(f"a die shows 1 to 6, but {what} is {shown(value)}")
    return tuple(dice)


def read_keys(data: object, keys: tuple[str, ...], what: str) -> dict[str, object]:
    """An object's entries under their proper keys. Unknown and repeated keys are refused."""
    if not isinstance(data, Mapping):
        raise YatzyError(f"{what} must be an object with {', '.join(keys)}, not {shown(data)}")
    entries: dict[str, object] = {}
    for typed, value in data.items():
        key = typed if typed in keys else {folded(key): key for key in keys}.get(folded(typed))
        if key is None:
            raise YatzyError(f"unknown key {shown(typed)} in {what}: {suggestion(typed, keys)}")
        if key in entries:
            raise YatzyError(f"duplicate key '{key}' in {what}: give it once")
        entries[key] = value
    return entries
