"""A rule set as kernels and graphs read it."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from yatzy_env.compiled import kernel
from yatzy_env.rules.boxes import points_of
from yatzy_env.rules.dice import ALIKE_FACE, ALIKE_ROLL, N_FACES, N_ROLLS, ROLLS
from yatzy_env.rules.transition import placing

BOX_SLOTS = 16  # the most boxes, rounded up to whole vector registers
Index: TypeAlias = Any  # an integer of any width. Unsigned ones spare a kernel a check for sign
Integers: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[Any]
#: One compiled kernel serves every rule set, since each is a record of this one type.
RulesRecord: TypeAlias = Any
#: Kernels are given it in an array of one, which costs a fifth of the time to pass.
RulesArray: TypeAlias = NDArray[RulesRecord]
_NUMBERS = (
    "n_boxes",
    "n_upper",
    "all_boxes",
    "upper_boxes",
    "lower_boxes",
    "yatzy_bit",
    "joker_kind",
    "upper_goal",
    "upper_bonus",
    "yatzy_bonus",
)
_RECORD = np.dtype(
    [
        *((name, np.int64) for name in _NUMBERS),
        ("face_bits", np.int64, N_FACES + 1),
        ("is_upper", np.uint8, BOX_SLOTS),
        ("par", np.uint8, 1 << N_FACES),
        ("points", np.uint8, (2, N_ROLLS, BOX_SLOTS)),
    ],
    align=True,
)


def points_table(rules: Any) -> np.ndarray:
    """uint8 [joker, roll, box]"""
    table, has_joker = np.zeros((2, N_ROLLS, rules.n_boxes), np.uint8), rules.joker != "none"
    worths = rules.worths
    for roll, dice in enumerate(ROLLS):
        for joker in (0, 1):
            is_joker = bool(joker and has_joker and ALIKE_FACE[roll])
            points = points_of(dice, rules.scoring, worths, is_joker)
            table[joker, roll] = [points[box] for box in rules.boxes]
    table.flags.writeable = False
    return table


def as_record(rules: Any) -> RulesArray:
    """The attributes of a `Rules` that kernels read, under the same names."""
    record = np.zeros(1, _RECORD)
    for name in (*_NUMBERS, "face_bits"):
        record[name] = getattr(rules, name)
    record["points"][..., : rules.n_boxes] = rules.points
    record["is_upper"][:, : rules.n_boxes] = rules.is_upper
    record["par"][:, : len(rules.par)] = rules.par
    return record


@kernel
def _write_placings(rule_set: RulesArray, legal: Integers, joker: Integers) -> None:
    rules = rule_set[0]
    for face in range(N_FACES + 1):
        for filled in range(rules.all_boxes + 1):
            legal[face, filled], joker[face, filled] = placing(rules, face, filled)


def placings(rules: Any) -> tuple[Integers, Integers]:
    """`placing` for every face and set of filled boxes: two tables [face, filled]."""
    legal, joker = np.empty((2, N_FACES + 1, rules.all_boxes + 1), np.int64)
    _write_placings(rules.record, legal, joker)
    return legal, joker


@kernel
def _count_extras(rule_set: RulesArray, held: Integers, filled: int, most: Integers) -> None:
    """`most[part]` becomes the most extras with which a card can have filled that part."""
    rules = rule_set[0]
    for part in range(filled):
        if part & ~filled or not part & rules.yatzy_bit:
            continue
        for face in range(N_FACES + 1):
            legal, joker = placing(rules, face, part)
            for box in range(rules.n_boxes):
                if (legal & filled) >> box & 1:
                    extra = face > 0 and rules.points[joker, ALIKE_ROLL[face], box] == held[box]
                    most[part | 1 << box] = max(most[part | 1 << box], most[part] + extra)


def most_extras(rules: Any, held: tuple[int, ...], filled: int) -> int:
    """How many of a card's boxes can have taken five alike after the Yatzy box did."""
    most = np.zeros(filled + 1, np.int64)
    _count_extras(rules.record, np.array(held, np.int64), filled, most)
    return int(most[filled])
