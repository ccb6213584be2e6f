"""The page's exercises. Only the questions are written here: the engine gives every answer."""

import functools
from typing import Any

from yatzy_agents.coaching.grades import graded_hint
from yatzy_agents.practice import views
from yatzy_env import Position

_UPPER_51 = {"ones": 3, "twos": 6, "threes": 9, "fives": 15, "sixes": 18}
_LOWER_FILLED = {
    "three_of_a_kind": 22,
    "four_of_a_kind": 0,
    "full_house": 25,
    "small_straight": 30,
    "large_straight": 40,
    "yatzy": 50,
    "chance": 21,
}
#: What would these dice add to this card in this box? Last come answers that tempt a newcomer.
_SUMS: dict[str, list[tuple[str, dict[str, int], str, tuple[int, ...]]]] = {
    "boxes": [
        ("44416", {}, "fours", (3, 19)),
        ("44416", {}, "three_of_a_kind", (0, 12)),
        ("66662", {}, "four_of_a_kind", (24, 40)),
        ("66662", {}, "sixes", (26, 30)),
        ("44422", {}, "full_house", (0, 16)),
        ("14444", {}, "full_house", (17, 25)),
        ("23455", {}, "small_straight", (14, 40)),
        ("23455", {}, "large_straight", (19, 40)),
        ("12334", {}, "small_straight", (0, 13)),
        ("12346", {}, "small_straight", (0, 40)),
        ("24566", {}, "chance", (0, 12)),
        ("66662", {}, "yatzy", (26, 50)),
        ("33333", {}, "yatzy", (15, 100)),
        ("33333", {}, "four_of_a_kind", (12, 50)),
        ("33333", {}, "full_house", (15, 25)),
    ],
    "bonuses": [
        ("44416", _UPPER_51, "fours", (12, 35)),
        ("44416", _UPPER_51 | {"ones": 2}, "fours", (19, 47)),
        ("22222", {"yatzy": 50}, "twos", (10, 50)),
    ],
    "joker": [
        ("55555", {"yatzy": 50}, "fives", (25, 150)),
        ("55555", {"yatzy": 0, "fives": 15}, "large_straight", (0, 140)),
        ("55555", _LOWER_FILLED | {"fives": 15}, "ones", (0, 25)),
    ],
}
#: Which move is best?
_MOVES: dict[str, list[tuple[str, int, dict[str, int]]]] = {
    "turn": [("12556", 2, {}), ("23555", 1, {}), ("25555", 0, {})],  # each follows from the last
    "moves": [
        ("13666", 2, {}),
        ("11666", 2, {}),
        ("23455", 2, {}),
        ("44466", 0, _UPPER_51),
        ("12246", 0, {}),
    ],
}
#: How many exercises each lesson has, in the order in which they are taught.
COUNTS = {name: len((_SUMS | _MOVES)[name]) for name in ("turn", *_SUMS, "moves")}


def _sum(dice: str, card: dict[str, int], box: str, tempting: tuple[int, ...]) -> dict[str, Any]:
    position = Position.from_dict({"dice": dice, "rolls_left": 0, "card": card})
    before, after = views.of_card(position.card), views.of_card(position.scored(box))
    gained = {key: after[key] - before[key] for key in ("upper_bonus", "yatzy_bonus", "total")}
    return views.of_position(position) | {
        "box": box,
        "choices": sorted({gained["total"], *tempting}),
        "answer": gained | {"points": position.points(box), "upper": after["upper"]},
    }


def _move(dice: str, rolls_left: int, card: dict[str, int]) -> dict[str, Any]:
    position = Position.from_dict({"dice": dice, "rolls_left": rolls_left, "card": card})
    return views.of_position(position) | graded_hint(position)


@functools.cache
def answered() -> dict[str, Any]:
    sums = {name: [_sum(*each) for each in cases] for name, cases in _SUMS.items()}
    moves = {name: [_move(*each) for each in cases] for name, cases in _MOVES.items()}
    return sums | moves
