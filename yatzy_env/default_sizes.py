"""The default rules' sizes and under the names that they had before rules were a value.

Only `aliases.py` leads here. New code asks a `Rules`.
"""

from typing import Any

import numpy as np

from yatzy_env.engine import features
from yatzy_env.rules import DEFAULT, rule_set, transition
from yatzy_env.rules.actions import FIRST_SCORE, TWIN
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.dice import as_seed
from yatzy_env.rules.labels import PERSIAN
from yatzy_env.rules.rows import row_bounds

__all__ = ["OPEN", "as_seed"]

BOXES, N_BOXES, N_UPPER = DEFAULT.boxes, DEFAULT.n_boxes, DEFAULT.n_upper
THREE_ALIKE, FOUR_ALIKE, FULL_HOUSE, SMALL_STRAIGHT, LARGE_STRAIGHT, YATZY, CHANCE = range(6, 13)
ALL_BOXES, UPPER_BOXES, LOWER_BOXES = DEFAULT.all_boxes, DEFAULT.upper_boxes, DEFAULT.lower_boxes
UPPER_GOAL, UPPER_BONUS, YATZY_BONUS = DEFAULT.upper_goal, DEFAULT.upper_bonus, DEFAULT.yatzy_bonus
MAX_TOTAL, POINTS, PAR = DEFAULT.max_total, DEFAULT.points, DEFAULT.par
LEGAL_BOXES = DEFAULT.placings[0].astype("uint16")
N_ACTIONS, ALL_ACTIONS = DEFAULT.n_actions, (1 << DEFAULT.n_actions) - 1
ROLLS_LEFT, OWN, OPPONENT = rule_set.ROLLS_LEFT, rule_set.OWN, DEFAULT.opponent_column
BONUSES, CARD_WIDTH, ROW_WIDTH = N_BOXES, DEFAULT.card_width, DEFAULT.row_width
ROW_LOW, ROW_HIGH = row_bounds(DEFAULT)
SOLO_FEATURES, DUEL_FEATURES = features.width(1), features.width(2)
OWN_CARD, OPEN_BOXES, UPPER, PACE, BONUS, ARMED, ROUND, TOTAL = 0, 0, *range(13, 19)
CARD_FEATURES, BOX_POINTS, DICE, OTHER_CARD, LEAD, SEAT = 19, 19, 32, 72, 91, 92
POINTS_BLOCK, (PER_UPPER, *_, PER_ROUND, _) = (
    features.points_block(DEFAULT),
    features.card_factors(DEFAULT),
)
MASKED_TWIN = np.hstack([TWIN, np.tile(np.arange(FIRST_SCORE, N_ACTIONS), (len(TWIN), 1))])
PERSIAN_BOXES = tuple(PERSIAN[box] for box in BOXES)
read_box, outcome = DEFAULT.box, transition.outcome


def as_kernel(function: Any) -> Any:
    """These were kernels, which took arrays through `py_func`."""
    function.py_func = function
    return function


@as_kernel
def is_joker(face: Any, filled: Any) -> Any:
    return DEFAULT.placings[1][face, filled]


@as_kernel
def gain(points: Any, upper_points: Any, joker: Any, upper: Any, armed: Any) -> Any:
    return transition.gain(DEFAULT, upper, armed, joker, points, upper_points)


@as_kernel
def card_total(points: Any, upper: Any, bonuses: Any) -> Any:
    return transition.card_total(DEFAULT, points, upper, bonuses)
