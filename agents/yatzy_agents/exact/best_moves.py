"""How turns end if every move is the first of the best, in a workspace as in `turn`.

Going back through a turn, each maximum carries a label: the row of the move that gives it. Going
forward, each roll's chance flows to that row.
"""

from typing import Any

import numpy as np

from yatzy_agents.exact import simd
from yatzy_agents.exact.simd import LANES
from yatzy_agents.exact.turn import N_ROWS, NEVER, ONE_FEWER, OWN, SCORED, WORTH, average
from yatzy_env.compiled import inlined, spliced
from yatzy_env.rules.dice import FIRST_ROLL, KEEPS, N_DICE, N_FACES, N_KEEPS, N_ROLLS, REROLLS
from yatzy_env.rules.tables import BOX_SLOTS, Floats, Integers

_ROLLED = WORTH + FIRST_ROLL


def _choices_within(keep: int) -> list[int]:
    """In the order of their actions: the dice less one, the highest first, and then their own."""
    fewer = list(dict.fromkeys(WORTH + ONE_FEWER[keep, : len(KEEPS[keep])][::-1]))
    return [*fewer, *[NEVER] * (N_DICE - len(fewer)), OWN[keep]]


_CHOICES = np.array([_choices_within(keep) for keep in range(N_KEEPS)], np.uint16) * LANES
_add_shares = simd.into(simd.last_plus_share(1 / N_FACES))


def scratch() -> np.ndarray:
    """float64 [rolls left, row, lane]: the labels, which begin as each row's own number."""
    return np.tile(np.arange(N_ROWS, dtype=float)[:, None], (REROLLS + 1, 1, LANES))


@inlined
def _choices(keep: int) -> tuple[Any, ...]:
    rows = _CHOICES[keep]
    return rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]


@spliced
def label_best_moves(work: Floats, rows: Integers, boxes: int, labels: Floats) -> None:
    """The arguments are as in `roll_back`."""
    first = labels[0]
    for roll in range(N_ROLLS):
        both = ((_ROLLED + roll) * LANES, (SCORED + roll) * LANES)
        simd.first_best(work, first, both, (NEVER * LANES,))
    for box in range(BOX_SLOTS):
        for roll in range(N_ROLLS * (boxes >> box & 1)):
            both = ((_ROLLED + roll) * LANES, (SCORED + roll) * LANES)
            simd.first_best(work, first, both, (both[0], rows[box, roll]))
    for left in range(1, REROLLS + 1):
        average(work)
        for row in range(SCORED, _ROLLED):
            for lane in range(LANES):
                labels[left, row, lane] = first[row, lane]
        for keep in range(N_KEEPS):
            simd.first_best(work, labels[left], ((WORTH + keep) * LANES,), _choices(keep))


@spliced
def follow_labels(labels: Floats, chances: Floats) -> None:
    """Spread a chance of 1 through each turn, into the outcomes' rows of `chances`."""
    for row in range(N_ROWS):
        for lane in range(LANES):
            chances[row, lane] = row == WORTH
    for left in range(REROLLS, -1, -1):
        for keep in range(N_KEEPS):
            _add_shares(chances, ((WORTH + keep) * LANES,), _choices(keep))
        for row in range(WORTH, _ROLLED):
            for lane in range(LANES):
                chances[row, lane] = 0
        for row in range(_ROLLED, NEVER):
            for lane in range(LANES):
                chances[np.uint32(labels[left, row, lane]), lane] += chances[row, lane]
