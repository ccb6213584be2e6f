"""The default observation of the `-v0` environments: its columns, and how they are written.

It is fixed for the life of those ids; `docs/environments.md` specifies every column. Each block
is a row of a small table, so that a game is encoded in a few vector instructions.
"""

from typing import Any, TypeAlias

import numpy as np

from yatzy_env.compiled import inlined
from yatzy_env.engine.masks import put_mask
from yatzy_env.engine.records import Bytes, CardArray, Game
from yatzy_env.engine.simd import ALL, put, put_scaled
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.actions import FIRST_SCORE, MASKED_KEEPS
from yatzy_env.rules.boxes import YATZY_POINTS
from yatzy_env.rules.dice import (
    ALIKE_FACE,
    FIRST_ROLL,
    KEEP_COUNTS,
    N_DICE,
    N_FACES,
    N_ROLLS,
    REROLLS,
    ROLL_DICE,
)
from yatzy_env.rules.tables import BOX_SLOTS, Floats, Index, RulesRecord
from yatzy_env.rules.transition import placing

#: A card's block has a column for each box, and then these. The other card's has the last two.
_UPPER, _PACE, _BONUS, _ARMED, _ROUND, _TOTAL, _LEAD, _SEAT = range(8)
_FIGURES = _TOTAL + 1
DICE_FEATURES = N_DICE * N_FACES + N_FACES + 1 + REROLLS + 1
PER_TOTAL = np.float32(1 / 256)
PER_LEAD = np.float32(1 / 64)
PER_PACE = np.float32(1 / 16)

#: [rolls left * 252 + roll, column]
DICE_BLOCK = np.array(
    [
        [
            *np.eye(N_FACES)[ROLL_DICE[roll] - 1].ravel(),
            *KEEP_COUNTS[FIRST_ROLL + roll] / N_DICE,
            ALIKE_FACE[roll] > 0,
            *np.eye(REROLLS + 1)[rolls_left],
        ]
        for rolls_left in range(REROLLS + 1)
        for roll in range(N_ROLLS)
    ],
    np.float32,
)
_ROLLS_LEFT = DICE_FEATURES - REROLLS - 1
_HALF = BOX_SLOTS // 2
ONES = np.ones((1, BOX_SLOTS), np.float32)
#: The fields of `views.scales` that `write_view` reads.
SCALES = [
    ("points", np.float32, (2 * N_ROLLS, BOX_SLOTS)),  # [joker * 252 + roll, box]
    ("dice", np.float32, (N_ROLLS, DICE_FEATURES)),  # with no rolls left marked
    ("figures", np.float32, 8),  # the factor of each of a card's figures
]
ScalesRecord: TypeAlias = Any
ScalesArray: TypeAlias = np.ndarray


def points_block(rules: Rules) -> np.ndarray:
    """[joker * 252 + roll, box]"""
    return (rules.points.reshape(-1, rules.n_boxes) / YATZY_POINTS).astype(np.float32)


def card_factors(rules: Rules) -> np.ndarray:
    """What each of a card's figures is multiplied by."""
    return np.array(
        [1 / rules.upper_goal, PER_PACE, 1, 1, 1 / rules.n_boxes, PER_TOTAL], np.float32
    )


def fill_scales(record: ScalesRecord, rules: Rules) -> None:
    record["points"][..., : rules.n_boxes] = points_block(rules)
    record["dice"][..., :_ROLLS_LEFT] = DICE_BLOCK[:N_ROLLS, :_ROLLS_LEFT]
    record["figures"][..., :_FIGURES] = card_factors(rules)


def width(seats: int, rules: RulesLike = None) -> int:
    boxes = Rules.named(rules).n_boxes
    solo = boxes + _FIGURES + boxes + DICE_FEATURES
    return solo if seats == 1 else solo + boxes + _SEAT + 1


def bounds(seats: int, rules: RulesLike = None) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value of each column."""
    rules = Rules.named(rules)
    low, high = np.zeros(width(2, rules), np.float32), np.ones(width(2, rules), np.float32)
    own, other = rules.n_boxes, width(1, rules) + rules.n_boxes
    pace = max(rules.upper_goal, 3 * sum(rules.upper_faces)) * PER_PACE
    for figures in (own, other):
        low[figures + _PACE], high[figures + _PACE] = -pace, pace
        high[figures + _TOTAL] = rules.max_total * PER_TOTAL
    high[other + _LEAD] = rules.max_total * PER_LEAD
    low[other + _LEAD] = -high[other + _LEAD]
    return low[: width(seats, rules)], high[: width(seats, rules)]


@inlined
def write_view(
    rules: RulesRecord,
    scale: ScalesRecord,
    game: Game,
    cards: CardArray,
    seat: Index,
    out: Floats,
    masks: Bytes,
    j: Index,
) -> None:
    """Write a seat's observation in row j, and unless `masks` is empty its mask as the mover.

    Each block is stored in whole registers, and later stores cover its excess.
    """
    boxes, card = rules.n_boxes, cards[seat if len(cards) == 2 else 0]
    roll, rolls_left, done, filled = game.roll, game.rolls_left, game.done, np.int64(card.filled)
    legal = free = rules.all_boxes & ~filled
    dice = 2 * boxes + _FIGURES
    put(out, j, 0, ONES, 0, BOX_SLOTS, free)
    put_scaled(out, j, boxes, card, scale.figures)
    put(out, j, boxes + _FIGURES, scale.points, roll, BOX_SLOTS, free)
    if ALIKE_FACE[roll] > 0:  # the only rolls that a joker can bind or raise
        legal, joker = placing(rules, ALIKE_FACE[roll], filled)
        put(out, j, boxes + _FIGURES, scale.points, joker * N_ROLLS + roll, BOX_SLOTS, legal)
    put(out, j, dice, scale.dice, roll, DICE_FEATURES, ALL)
    out[j, np.uint64(dice + _ROLLS_LEFT + rolls_left)] = 1
    if len(cards) == 2:
        other, start = cards[seat ^ 1], dice + DICE_FEATURES
        put(out, j, start, ONES, 0, _HALF, ~np.int64(other.filled))
        if boxes > _HALF:  # with fewer, this would reach past the row
            put(out, j, start + _HALF, ONES, 0, _HALF, ~np.int64(other.filled) >> _HALF)
        put_scaled(out, j, start + boxes, other, scale.figures)
        out[j, np.uint64(start + boxes + _LEAD)] = np.float32(card.total - other.total) * PER_LEAD
        out[j, np.uint64(start + boxes + _SEAT)] = seat
    if len(masks):
        put_mask(masks, j, legal << FIRST_SCORE | MASKED_KEEPS[rolls_left, roll] | ALL * done)
