"""The row of integers that agents see, and what can be read from a batch of them."""

from typing import Any, NamedTuple

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules.boxes import OPEN, YATZY_POINTS
from yatzy_env.rules.dice import N_DICE, N_FACES, REROLLS, THROW_ROLL
from yatzy_env.rules.rule_set import NAMED, OWN, ROLLS_LEFT, Rules, RulesLike
from yatzy_env.rules.tables import Integers, RulesArray, RulesRecord
from yatzy_env.rules.transition import card_total

#: As `rolls_left`, asks a look-ahead for the turn's worth before its first roll, in action 0.
BEFORE_ROLL = REROLLS + 1


class Turns(NamedTuple):
    """What the rules need of each row's dice and own card. Every field is int64 [n]."""

    roll: np.ndarray
    rolls_left: np.ndarray
    filled: np.ndarray
    upper: np.ndarray  # capped at the goal
    armed: np.ndarray  # 1 when the Yatzy box holds 50
    total: np.ndarray


def row_bounds(rules: Rules) -> tuple[Integers, Integers]:
    """The lowest and highest value of each column."""
    card = [YATZY_POINTS] * rules.n_boxes + [rules.n_boxes - 1]
    low = [1] * N_DICE + [0] + [OPEN] * 2 * len(card)
    return np.array(low), np.array([N_FACES] * N_DICE + [REROLLS] + card * 2)


@inlined
def read_roll(row: Integers) -> int:
    throw = 0
    for slot in range(N_DICE):
        throw = throw * N_FACES + row[slot] - 1
    return THROW_ROLL[throw]


@inlined
def read_card(rules: RulesRecord, columns: Integers) -> tuple[int, int, int, int]:
    """A card's `filled`, `upper`, `armed` and total."""
    filled = holds_fifty = upper = points = 0
    for box in range(rules.n_boxes):
        held = columns[box]
        filled |= (held != OPEN) << box
        holds_fifty |= (held == YATZY_POINTS) << box
        points += max(held, 0)
        upper += max(held, 0) * (box < rules.n_upper)
    total = card_total(rules, points, upper, max(columns[rules.n_boxes], 0))
    return filled, min(upper, rules.upper_goal), int(holds_fifty & rules.yatzy_bit != 0), total


@inlined
def is_malformed(rules: RulesRecord, row: Integers) -> bool:
    """Whether a row would lead outside the tables. `Position` says whether a game can reach it."""
    bad = (row[0] < 1) | (row[N_DICE - 1] > N_FACES)
    for slot in range(1, N_DICE):
        bad |= row[slot] < row[slot - 1]
    bad |= (row[ROLLS_LEFT] < 0) | (row[ROLLS_LEFT] > REROLLS)
    for column in range(OWN, len(row)):
        bad |= (row[column] < OPEN) | (row[column] > YATZY_POINTS)
    return bad | (max(row[OWN + rules.n_boxes], row[-1]) >= rules.n_boxes)


@kernel
def _read_turns(rule_set: RulesArray, rows: Integers, start: int, out: Integers) -> int:
    """Fill `out` [6, n] from the cards at `start`. Returns the first malformed row, or -1."""
    rules = rule_set[0]
    for i in range(len(rows)):
        row = rows[i]
        if is_malformed(rules, row):
            return i
        out[0, i], out[1, i] = read_roll(row), row[ROLLS_LEFT]
        out[2, i], out[3, i], out[4, i], out[5, i] = read_card(rules, row[start:])
    return -1


def as_rows(rows: Any, rules: RulesLike = None) -> Integers:
    """Rows as C-ordered int64 [n, width]."""
    rows, rules = np.asarray(rows), Rules.named(rules)
    if rows.ndim == 2 and rows.shape[1] == rules.row_width and rows.dtype.kind in "iu":
        return np.ascontiguousarray(rows, np.int64)
    cure = 'environments give them with observation="position"'
    if rows.ndim == 2 and rows.dtype.kind in "iu":
        fitting = [name for name, each in NAMED.items() if each.row_width == rows.shape[1]]
        cure = f"pass their rules{f', such as rules={fitting[0]!r}' if fitting else ''}"
    raise YatzyError(
        f"rows must be integers of shape [n, {rules.row_width}] under the rules {rules}, "
        f"not {rows.dtype} {list(rows.shape)}; {cure}"
    )


def refuse_row(rows: Integers, malformed: int) -> None:
    """Raise for the row that a kernel found malformed, if it found one."""
    if malformed >= 0:
        raise YatzyError(
            f"row {malformed} is no position: it needs five ascending dice, 0 to 2 rolls left "
            f"and boxes from -1 to 50, but is {shown(rows[malformed].tolist(), 200)}"
        )


def read_turns(rows: Any, rules: RulesLike = None, *, opponent: bool = False) -> Turns:
    """With `opponent`, the card is the other player's."""
    rules = Rules.named(rules)
    rows, start = as_rows(rows, rules), rules.opponent_column if opponent else OWN
    fields = np.empty((len(Turns._fields), len(rows)), np.int64)
    refuse_row(rows, _read_turns(rules.record, rows, start, fields))
    return Turns(*fields)
