"""Reads dice as people type them."""

import itertools
import re
from collections.abc import Iterable

import numpy as np

from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules.dice import N_DICE, N_FACES
from yatzy_env.values import read_number


def read_dice(value: object, what: str = "dice") -> tuple[int, ...]:
    """Up to five faces, ascending, from a list, from "11666" or from "1 1 6 6 6"."""
    return tuple(sorted(dice_as_typed(value, what)))


def dice_as_typed(value: object, what: str = "dice") -> list[int]:
    faces: Iterable[object]
    if isinstance(value, int) and not isinstance(value, bool):
        value = shown(value)
    if isinstance(value, str):
        faces = re.sub(r"[\s,،;\u200c-\u200f]|(?<=\d)-", "", value)
    elif isinstance(value, list | tuple | np.ndarray):
        faces = value
    else:
        raise YatzyError(f'{what} must be a list of faces or text like "11666", not {shown(value)}')
    faces = list(itertools.islice(faces, N_DICE + 1))
    if len(faces) > N_DICE:
        raise YatzyError(f"{what} holds more than five dice: {shown(value)}")
    dice = [
        face if type(face) is int else read_number(face, f"each die in {what}") for face in faces
    ]
    if dice and not 1 <= min(dice) <= max(dice) <= N_FACES:
        raise YatzyError(f"a die shows 1 to 6, but {what} is {shown(value)}")
    return dice
