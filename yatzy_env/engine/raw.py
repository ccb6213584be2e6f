"""The raw observation, which shows the dice and the cards, but no points of a move and no par.

It is fixed for the life of the `-v0` ids; `docs/environments.md` specifies every column.
"""

import numpy as np

from yatzy_env.compiled import inlined
from yatzy_env.engine.features import ONES, PER_LEAD, ScalesRecord
from yatzy_env.engine.masks import put_mask
from yatzy_env.engine.records import Bytes, Card, CardArray, Game
from yatzy_env.engine.simd import ALL, put
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.actions import masked_actions
from yatzy_env.rules.dice import (
    FIRST_ROLL,
    KEEP_COUNTS,
    N_DICE,
    N_FACES,
    N_ROLLS,
    REROLLS,
    ROLL_DICE,
)
from yatzy_env.rules.tables import BOX_SLOTS, Floats, Index, RulesRecord

_FIGURES = 3  # after a card's boxes: its upper total, whether that is at the goal, a Yatzy of 50

#: [rolls left * 252 + roll, column]
DICE_BLOCK = np.hstack(
    [
        np.tile(np.eye(N_FACES)[ROLL_DICE - 1].reshape(N_ROLLS, -1), (REROLLS + 1, 1)),
        np.tile(
            np.eye(N_DICE + 1)[KEEP_COUNTS[FIRST_ROLL:]].reshape(N_ROLLS, -1), (REROLLS + 1, 1)
        ),
        np.eye(REROLLS + 1).repeat(N_ROLLS, 0),
    ],
    dtype=np.float32,
)
_DICE_COLUMNS = DICE_BLOCK.shape[1]
_ROLLS_LEFT = _DICE_COLUMNS - REROLLS - 1
#: The fields of `views.scales` that `write_view` reads.
SCALES = [
    ("raw_dice", np.float32, (N_ROLLS, _DICE_COLUMNS)),  # with no rolls left marked
    ("per_upper", np.float32),
]


def per_upper(rules: Rules) -> np.float32:
    """What the upper total is multiplied by."""
    return np.float32(1 / rules.upper_goal)


def fill_scales(record: ScalesRecord, rules: Rules) -> None:
    record["raw_dice"][..., :_ROLLS_LEFT] = DICE_BLOCK[:N_ROLLS, :_ROLLS_LEFT]
    record["per_upper"] = per_upper(rules)


def width(seats: int, rules: RulesLike = None) -> int:
    card = Rules.named(rules).n_boxes + _FIGURES
    return card + _DICE_COLUMNS + (seats == 2) * (card + 1)


def bounds(seats: int, rules: RulesLike = None) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value of each column."""
    rules = Rules.named(rules)
    low, high = np.zeros(width(seats, rules), np.float32), np.ones(width(seats, rules), np.float32)
    if seats == 2:
        high[-1] = rules.max_total * PER_LEAD
        low[-1] = -high[-1]
    return low, high


@inlined
def _put_figures(scale: ScalesRecord, card: Card, out: Floats, j: Index, start: int) -> None:
    out[j, np.uint64(start)] = np.float32(card.upper) * scale.per_upper
    out[j, np.uint64(start + 1)] = card.at_goal
    out[j, np.uint64(start + 2)] = card.armed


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
    """As `features.write_view`."""
    boxes, card = rules.n_boxes, cards[seat if len(cards) == 2 else 0]
    dice = boxes + _FIGURES
    if len(cards) == 2:  # its boxes' store ends with them, and the dice then cover its excess
        other, end = cards[seat ^ 1], dice + _DICE_COLUMNS + boxes
        free = ~np.int64(other.filled) << BOX_SLOTS - boxes
        put(out, j, end - BOX_SLOTS, ONES, 0, BOX_SLOTS, free)
        _put_figures(scale, other, out, j, end)
        out[j, np.uint64(end + _FIGURES)] = np.float32(card.total - other.total) * PER_LEAD
    put(out, j, 0, ONES, 0, BOX_SLOTS, ~np.int64(card.filled))
    _put_figures(scale, card, out, j, boxes)
    put(out, j, dice, scale.raw_dice, game.roll, _DICE_COLUMNS, ALL)
    out[j, np.uint64(dice + _ROLLS_LEFT + game.rolls_left)] = 1
    if len(masks):
        actions = masked_actions(rules, game.roll, game.rolls_left, card.filled)
        put_mask(masks, j, actions | ALL * game.done)
