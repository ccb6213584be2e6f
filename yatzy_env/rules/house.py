"""Reads house rules as people write them. `docs/rules.md` lists the keys."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules.boxes import SUM, UPPER, YATZY_POINTS, Worth
from yatzy_env.rules.labels import box_named
from yatzy_env.values import folded, read_keys, read_number

VERSION = 1
MAX_RULES_BYTES = 16 * 1024
NUMBERS = ("upper_goal", "upper_bonus", "yatzy_bonus")
KEYS = ("version", "name", "extends", "boxes", "points", *NUMBERS, "joker")
_NO_JOKER = ("no", "off", "false")


def read_changes(data: object) -> dict[str, Any]:
    """The given keys but `version`, with their values in the form that `Rules` takes."""
    changes: dict[str, Any] = read_keys(data, KEYS, "house rules")
    if (version := read_number(changes.pop("version", VERSION), "version")) != VERSION:
        raise YatzyError(f"version {shown(version)} is not {VERSION}: upgrade yatzy-env")
    for key, value in changes.items():
        if value is None:
            raise YatzyError(f"{key} has no value: give one, or leave the line out")
        if key in NUMBERS:
            changes[key] = read_number(value, key)
        elif key == "boxes":
            changes[key] = _boxes(value)
        elif key == "points":
            changes[key] = read_points(value)
        elif key == "joker" and isinstance(value, str | bool):
            word = folded(value).removesuffix("joker")
            changes[key] = "none" if word in _NO_JOKER else word
    return changes


def _boxes(value: object) -> tuple[str, ...]:
    labels = re.split("[,،;]", value.strip(" ,")) if isinstance(value, str) else value
    if not isinstance(labels, list | tuple):
        raise YatzyError(f"boxes must be a list like [ones, chance], not {shown(value)}")
    return tuple(map(box_named, labels))


def read_points(data: object) -> dict[str, Worth]:
    """The worths that a house gives to lower boxes, by the boxes' names."""
    if not isinstance(data, Mapping) or any(":" in str(label) for label in data):
        raise YatzyError(
            "points must be like {full_house: sum, small_straight: 15}, with a space after each "
            f"colon, not {shown(data)}"
        )
    worths: dict[str, Worth] = {}
    for label, value in data.items():
        if (box := box_named(label)) in (*UPPER, "yatzy"):
            raise YatzyError(
                f"points cannot change {box}: give them only for lower boxes other than yatzy"
            )
        if box in worths:
            raise YatzyError(f"points lists {box} twice: give it once")
        worths[box] = _worth(box, value)
    return worths


def _worth(box: str, value: object) -> Worth:
    if isinstance(value, str) and folded(value) == SUM:
        return SUM
    with contextlib.suppress(YatzyError):
        if 1 <= (points := read_number(value, box)) <= YATZY_POINTS:  # a row holds no more
            return points
    raise YatzyError(
        f"points for {box} must be a whole number from 1 to {YATZY_POINTS}, or {SUM} for all five "
        f"dice, not {shown(value)}"
    )
