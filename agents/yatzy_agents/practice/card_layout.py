"""A rule set as the page draws and explains it. The page itself names no box and no bonus.

A browser keeps the layout of each game's rules. `static/state/types.d.ts` describes one.
"""

import functools
import hashlib
import json
from typing import Any

import numpy as np

from yatzy_env import Rules
from yatzy_env.rules.boxes import SUM
from yatzy_env.rules.dice import ROLL_INDEX, ROLLS

#: For each box, the dice of its picture, where a 0 is any die, and those of its example.
_DICE = {
    "ones": ("1", "11146"),
    "twos": ("2", "22235"),
    "threes": ("3", "33146"),
    "fours": ("4", "44416"),
    "fives": ("5", "55552"),
    "sixes": ("6", "66623"),
    "one_pair": ("22000", "55126"),
    "two_pairs": ("22440", "33551"),
    "three_of_a_kind": ("33300", "44416"),
    "four_of_a_kind": ("44440", "66662"),
    "full_house": ("33311", "44422"),
    "small_straight": ("12340", "12346"),
    "large_straight": ("12345", "23456"),
    "yatzy": ("55555", "33333"),
    "chance": ("00000", "24566"),
}
#: The `key` of one of a language's words, and the `values` for its blanks.
Sentence = dict[str, Any]


def say(key: str, **values: Any) -> Sentence:
    return {"key": key, "values": values} if values else {"key": key}


@functools.lru_cache(maxsize=64)
def rules_id(rules: Rules) -> str:
    """A named set's name. House rules get a digest, in which their own name has no part."""
    if isinstance(stored := rules.stored(), str):
        return stored
    game = {key: value for key, value in stored.items() if key not in ("name", "version")}
    return f"house-{hashlib.sha256(json.dumps(game, sort_keys=True).encode()).hexdigest()[:12]}"


def box_layout(rules: Rules, name: str) -> dict[str, Any]:
    written = rules.points[0, :, (box := rules.box(name))]
    fitting = [ROLLS[roll] for roll in np.flatnonzero(written)]
    picture, example = ([int(die) for die in dice] for dice in _DICE[name])
    if len(fitting) == 1:
        picture = example = list(fitting[0])
    points = int(written[ROLL_INDEX[tuple(sorted(example))]])
    if rules.is_upper[box]:
        rule = [say("rules.face", face=picture[0])]
        rule += [say("rules.towardBonus")] * (rules.upper_bonus > 0)
    else:
        score = say("rules.someDice", count=len(picture) - picture.count(0))
        if worth := rules.worths.get(name):
            score = say("rules.allDice") if worth == SUM else say("points", points=worth)
        exactly = say("rules.exactly", dice=example, score=score)
        rule = [exactly if len(fitting) == 1 else say(f"rules.{name}", score=score)]
    return {"name": name, "picture": picture, "example": example, "points": points, "rule": rule}


def _upper_bonus(rules: Rules) -> dict[str, Any] | None:
    if not rules.upper_bonus:
        return None
    rule = [say("rules.upper_bonus", goal=rules.upper_goal, bonus=rules.upper_bonus)]
    rule += [say("rules.par")] * (rules.upper_goal == int(rules.par[-1]))
    return {"name": "upper_bonus", "goal": rules.upper_goal, "rule": rule}


def _yatzy_bonus(rules: Rules) -> dict[str, Any] | None:
    rule = [say("rules.yatzy_bonus", bonus=rules.yatzy_bonus)]
    return {"name": "yatzy_bonus", "beside": "yatzy", "rule": rule} if rules.yatzy_bonus else None


def _joker(rules: Rules) -> dict[str, Any] | None:
    if rules.joker == "none":
        return None
    fixed = [
        say("rules.jokerGives", box=say(f"box.{box}"), points=worth)
        for box, worth in rules.worths.items()
        if worth != SUM and box != "yatzy"
    ]
    if rules.joker == "free":
        return {"rule": [say("rules.freeJoker"), *fixed], "steps": []}
    steps = [{"rule": [say("rules.joker2"), *fixed]}] * (rules.lower_boxes != rules.yatzy_bit)
    if rules.n_upper:
        steps = [{"rule": [say("rules.joker1")]}, *steps, {"rule": [say("rules.joker3")]}]
    return {"rule": [say("rules.jokerText")], "steps": steps}


def layout(rules: Rules) -> dict[str, Any]:
    boxes = [box_layout(rules, name) for name in rules.boxes]
    sections = [
        {"name": "upper", "boxes": boxes[: rules.n_upper], "bonus": _upper_bonus(rules)},
        {"name": "lower", "boxes": boxes[rules.n_upper :], "bonus": _yatzy_bonus(rules)},
    ]
    sections = [each for each in sections if each["boxes"]]
    return {"id": rules_id(rules), "sections": sections, "joker": _joker(rules)}
