"""The rules of scoring, and the tables that every engine, solver and graph reads them from.

A set of boxes is an integer whose bit b stands for box b.
"""

from typing import Any

import numpy as np

from yatzy_env.compiled import kernel
from yatzy_env.dice import N_DICE, N_FACES, ROLLS

BOXES = (
    "ones",
    "twos",
    "threes",
    "fours",
    "fives",
    "sixes",
    "three_of_a_kind",
    "four_of_a_kind",
    "full_house",
    "small_straight",
    "large_straight",
    "yatzy",
    "chance",
)
N_BOXES = len(BOXES)
N_UPPER = N_FACES
THREE_ALIKE, FOUR_ALIKE, FULL_HOUSE, SMALL_STRAIGHT, LARGE_STRAIGHT, YATZY, CHANCE = range(6, 13)
ALL_BOXES = (1 << N_BOXES) - 1
UPPER_BOXES = (1 << N_UPPER) - 1
LOWER_BOXES = ALL_BOXES ^ UPPER_BOXES

OPEN = -1
UPPER_GOAL = 63
UPPER_BONUS = 35
YATZY_POINTS = 50
YATZY_BONUS = 100
MAX_TOTAL = 1575
RULES_NAME = "13-boxes-forced-joker"


def _points(dice: tuple[int, ...], box: int, joker: bool) -> int:
    if box < N_UPPER:
        return (box + 1) * dice.count(box + 1)
    faces = set(dice)
    alike = max(dice.count(face) for face in faces)

    def has_run(length: int) -> bool:
        return any(faces.issuperset(range(low, low + length)) for low in faces)

    fits, points = {
        THREE_ALIKE: (alike >= 3, sum(dice)),
        FOUR_ALIKE: (alike >= 4, sum(dice)),
        FULL_HOUSE: (alike == 3 and len(faces) == 2, 25),
        SMALL_STRAIGHT: (has_run(4), 30),
        LARGE_STRAIGHT: (has_run(5), 40),
        YATZY: (alike == N_DICE, YATZY_POINTS),
        CHANCE: (True, sum(dice)),
    }[box]
    return points if fits or joker else 0


def _legal_boxes(face: int, filled: np.ndarray) -> np.ndarray:
    """Where five alike of this face may go, for each set of filled boxes. Face 0: other rolls."""
    free = ALL_BOXES & ~filled
    if face == 0:
        return free
    own_box, lower = free & (1 << (face - 1)), free & LOWER_BOXES
    forced = np.where(own_box, own_box, np.where(lower, lower, free))
    return np.where(filled >> YATZY & 1, forced, free)


#: [roll]: the face of five alike, or 0.
ALIKE_FACE = np.array([roll[0] * (len(set(roll)) == 1) for roll in ROLLS], np.uint8)
#: [joker, roll, box]
POINTS = np.array(
    [
        [
            [_points(roll, box, joker and len(set(roll)) == 1) for box in range(N_BOXES)]
            for roll in ROLLS
        ]
        for joker in (False, True)
    ],
    np.uint8,
)
#: [face of five alike or 0, filled boxes]: the set of legal boxes.
LEGAL_BOXES = np.array(
    [_legal_boxes(face, np.arange(ALL_BOXES + 1)) for face in range(N_FACES + 1)], np.uint16
)


# The next three are plain arithmetic, so that `.py_func` applies them to arrays and tensors too.


@kernel
def is_joker(face: Any, filled: Any) -> Any:
    """1 for five alike when the Yatzy box is filled, else 0."""
    return (face > 0) * (filled // (1 << YATZY) % 2)


@kernel
def gain(points: Any, upper_points: Any, joker: Any, upper: Any, armed: Any) -> Any:
    """What a card's total gains from a box. It is `armed` (1) when its Yatzy box holds 50."""
    reaches_goal = (upper < UPPER_GOAL) & (upper + upper_points >= UPPER_GOAL)
    return points + UPPER_BONUS * reaches_goal + YATZY_BONUS * joker * armed


@kernel
def card_total(points: Any, upper: Any, bonuses: Any) -> Any:
    """A card's total, from the sum of its boxes, of its upper section and its 100-point bonuses."""
    return points + UPPER_BONUS * (upper >= UPPER_GOAL) + YATZY_BONUS * bonuses


def outcome(lead: Any) -> Any:
    """The higher total wins: 1, 0 for a draw, or -1."""
    return np.sign(lead)
