"""The row of integers that agents see, and what can be read from a batch of them."""

from typing import Any, NamedTuple

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules.boxes import OPEN, YATZY_POINTS
from yatzy_env.rules.dice import N_DICE, N_FACES, REROLLS, THROW_ROLL
from yatzy_env.rules.rule_set import NAMED, OWN, ROLLS_LEFT, Rules, RulesLike
from yatzy_env.rules.tables import BOX_SLOTS, Integers, RulesArray, RulesRecord
from yatzy_env.rules.transition import card_total

#: As `rolls_left`, asks a look-ahead for the turn's worth before its first roll, in action 0.
BEFORE_ROLL = REROLLS + 1


#: [box, what it holds + 1]: a bit if it is filled, a higher one if it holds 50, and its points.
_FIFTIES, _POINTS = 16, 32
_TALLIES = np.array(
    [
        [
            0,
            *(
                (1 + (held == YATZY_POINTS) * 2**_FIFTIES << box) + (held << _POINTS)
                for held in range(63)
            ),
        ]
        for box in range(BOX_SLOTS)
    ]
)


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
def _tally(held: int, box: int) -> int:
    return _TALLIES[np.uint64(box), np.uint64(held - OPEN & 63)]


@inlined
def read_card(rules: RulesRecord, columns: Integers) -> tuple[int, int, int, int]:
    """A card's `filled`, `upper`, `armed` and total."""
    sums = 0  # one addition a box gathers its flags and its points
    for box in range(rules.n_upper):
        sums += _tally(columns[np.uint64(box)], box)
    upper = sums >> _POINTS
    for box in range(rules.n_upper, rules.n_boxes):
        sums += _tally(columns[np.uint64(box)], box)
    total = card_total(rules, sums >> _POINTS, upper, max(columns[rules.n_boxes], 0))
    armed = int(sums >> _FIFTIES & rules.yatzy_bit != 0)
    return sums & rules.all_boxes, min(upper, rules.upper_goal), armed, total


@inlined
def is_malformed(rules: RulesRecord, row: Integers) -> bool:
    """Whether a row would lead outside the tables. `Position` says whether a game can reach it."""
    slack = row[0] - 1 | N_FACES - row[N_DICE - 1]  # any negative term makes it negative
    for slot in range(1, N_DICE):
        slack |= row[slot] | row[slot] - row[slot - 1]
    slack |= row[ROLLS_LEFT] | REROLLS - row[ROLLS_LEFT]
    for column in range(np.uint64(OWN), np.uint64(len(row))):
        slack |= row[column] - OPEN | YATZY_POINTS - row[column]
    return (slack < 0) | (max(row[OWN + rules.n_boxes], row[-1]) >= rules.n_boxes)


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
    cure = 'use [position.to_row()], or an environment with observation="position"'
    if rows.ndim == 2 and rows.dtype.kind in "iu":
        fitting = [name for name, each in NAMED.items() if each.row_width == rows.shape[1]]
        cure = f"pass their rules{f', such as rules={fitting[0]!r},' if fitting else ''} "
        cure += "to the function that reads them (a bot gets them in __init__(self, rules))"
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
