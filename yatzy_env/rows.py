"""The row of 34 integers that agents see, and what can be read from a batch of them."""

from typing import Any, NamedTuple

import numpy as np

from yatzy_env.actions import ALL_ACTIONS, N_ACTIONS, masked_actions
from yatzy_env.blocks import put
from yatzy_env.compiled import kernel
from yatzy_env.dice import N_DICE, N_FACES, REROLLS, THROW_ROLL, mix
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import (
    ALL_BOXES,
    N_BOXES,
    N_UPPER,
    OPEN,
    UPPER_GOAL,
    YATZY,
    YATZY_POINTS,
    card_total,
)

ROLLS_LEFT = N_DICE
OWN = ROLLS_LEFT + 1
BONUSES = N_BOXES  # within a card's columns
CARD_WIDTH = N_BOXES + 1
OPPONENT = OWN + CARD_WIDTH
ROW_WIDTH = OPPONENT + CARD_WIDTH
#: As `rolls_left`, asks a look-ahead for the turn's worth before its first roll, in action 0.
BEFORE_ROLL = REROLLS + 1

ROW_LOW = np.array([1] * N_DICE + [0] + [OPEN] * 2 * CARD_WIDTH)
ROW_HIGH = np.array([N_FACES] * N_DICE + [REROLLS] + ([YATZY_POINTS] * N_BOXES + [N_BOXES - 1]) * 2)
_TRUE = np.ones((1, N_ACTIONS), np.int8)


class Turns(NamedTuple):
    """What the rules need of each row's dice and own card. Every field is int64 [n]."""

    roll: np.ndarray
    rolls_left: np.ndarray
    filled: np.ndarray
    upper: np.ndarray  # capped at 63
    armed: np.ndarray  # 1 when the Yatzy box holds 50
    total: np.ndarray


@kernel
def read_roll(row: np.ndarray) -> int:
    throw = 0
    for slot in range(N_DICE):
        throw = throw * N_FACES + row[slot] - 1
    return THROW_ROLL[throw]


@kernel
def read_card(row: np.ndarray, start: int) -> tuple[int, int, int, int]:
    """The filled boxes, capped upper total, armed flag and total of the card at `start`."""
    filled = upper = points = 0
    for box in range(N_BOXES):
        held = row[start + box]
        filled |= (held != OPEN) << box
        points += max(held, 0)
        upper += max(held, 0) * (box < N_UPPER)
    total = card_total(points, upper, max(row[start + BONUSES], 0))
    return filled, min(upper, UPPER_GOAL), int(row[start + YATZY] == YATZY_POINTS), total


@kernel
def _read_turns(rows: np.ndarray, out: np.ndarray) -> int:
    """Fill `out` [6, n]. Returns the first malformed row, or -1."""
    for i in range(len(rows)):
        row = rows[i]
        malformed = False
        for column in range(ROW_WIDTH):
            malformed |= (row[column] < ROW_LOW[column]) | (row[column] > ROW_HIGH[column])
        for slot in range(1, N_DICE):
            malformed |= row[slot] < row[slot - 1]
        if malformed:
            return i
        out[0, i], out[1, i] = read_roll(row), row[ROLLS_LEFT]
        out[2, i], out[3, i], out[4, i], out[5, i] = read_card(row, OWN)
    return -1


@kernel
def put_mask(masks: np.ndarray, i: int, actions: int) -> None:
    put(masks, i, 0, _TRUE, 0, N_ACTIONS, actions)  # type: ignore[call-arg]


@kernel
def _write_masks(roll: Any, rolls_left: Any, filled: Any, masks: np.ndarray) -> None:
    for i in range(len(masks)):
        actions = masked_actions(roll[i], rolls_left[i], filled[i])
        put_mask(masks, i, ALL_ACTIONS if filled[i] == ALL_BOXES else actions)


@kernel
def _hash_rows(seed: np.uint64, rows: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        key = mix(seed, -2)  # apart from the keys of the same seed's dice
        for column in range(ROW_WIDTH):
            key = mix(key, rows[i, column])
        out[i] = (key >> np.uint64(11)) / 2.0**53


def as_rows(rows: Any) -> np.ndarray:
    """Rows as C-ordered int64 [n, 34]."""
    rows = np.asarray(rows)
    if rows.ndim != 2 or rows.shape[1] != ROW_WIDTH or rows.dtype.kind not in "iu":
        raise YatzyError(
            f"rows must be integers of shape [n, 34], not {rows.dtype} {list(rows.shape)}; "
            'environments give them with observation="position"'
        )
    return np.ascontiguousarray(rows, np.int64)


def read_turns(rows: Any) -> Turns:
    rows = as_rows(rows)
    fields = np.empty((len(Turns._fields), len(rows)), np.int64)
    malformed = _read_turns(rows, fields)
    if malformed >= 0:
        raise YatzyError(
            f"row {malformed} is no position: it needs five ascending dice, 0 to 2 rolls left "
            f"and boxes from -1 to 50, but is {shown(rows[malformed].tolist(), 200)}"
        )
    return Turns(*fields)


def action_masks(rows: Any) -> np.ndarray:
    """The masks of rows: bool [n, 44]."""
    turns = read_turns(rows)
    masks = np.empty((len(turns.roll), N_ACTIONS), np.int8)
    _write_masks(turns.roll, turns.rolls_left, turns.filled, masks)
    return masks.view(bool)


def as_seed(seed: Any) -> np.uint64:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise YatzyError(f"a seed is a whole number from 0 up, not {shown(seed)}")
    return np.uint64(int(seed) % 2**64)


def draw_actions(weights: np.ndarray, rows: Any, seed: int) -> np.ndarray:
    """Draw an action a row in proportion to `weights` [n, 44], by the seed and the row alone."""
    fractions = np.empty(len(weights))
    _hash_rows(as_seed(seed), as_rows(rows), fractions)
    running: Any = np.cumsum(
        weights, axis=1, dtype=np.int8 if weights.dtype == bool else np.float64
    )
    return (running > fractions[:, None] * running[:, -1:]).argmax(axis=1)
