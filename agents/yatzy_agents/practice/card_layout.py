"""The card as the page draws and explains it. The page itself names no box and no bonus."""

from typing import Any

from yatzy_env import Position
from yatzy_env.rules import DEFAULT

#: For each box, the dice of its picture, where a 0 is any die, and those of its example.
_DICE = {
    "ones": ("1", "11146"),
    "twos": ("2", "22235"),
    "threes": ("3", "33146"),
    "fours": ("4", "44416"),
    "fives": ("5", "55552"),
    "sixes": ("6", "66623"),
    "three_of_a_kind": ("33300", "44416"),
    "four_of_a_kind": ("44440", "66662"),
    "full_house": ("33311", "44422"),
    "small_straight": ("12340", "12346"),
    "large_straight": ("12345", "23456"),
    "yatzy": ("55555", "33333"),
    "chance": ("00000", "24566"),
}


def _box(name: str, face: int | None = None) -> dict[str, Any]:
    picture, example = ([int(die) for die in dice] for dice in _DICE[name])
    points = Position(tuple(example)).points(name)
    return {"name": name, "face": face, "picture": picture, "example": example, "points": points}


def sections() -> list[dict[str, Any]]:
    """`static/state/types.d.ts` describes a section."""
    upper, lower = DEFAULT.boxes[: DEFAULT.n_upper], DEFAULT.boxes[DEFAULT.n_upper :]
    return [
        {
            "name": "upper",
            "boxes": list(map(_box, upper, DEFAULT.upper_faces)),
            "bonus": {"name": "upper_bonus", "goal": DEFAULT.upper_goal},
        },
        {
            "name": "lower",
            "boxes": list(map(_box, lower)),
            "bonus": {"name": "yatzy_bonus", "beside": "yatzy"},
        },
    ]
