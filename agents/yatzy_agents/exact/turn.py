"""Takes a turn back by one roll, in a workspace whose columns are several turns.

A keep is worth the mean of the six keeps with one more die. The best keep within some dice is
those dice, or the best within them less one die. Both passes work in place.
"""

import functools

import numpy as np

from yatzy_agents.exact import simd
from yatzy_agents.exact.simd import LANES
from yatzy_agents.exact.states import MOST_OUTCOMES, Space
from yatzy_env.compiled import called, inlined, spliced
from yatzy_env.rules.dice import (
    FIRST_ROLL,
    KEEP_INDEX,
    KEEPS,
    N_DICE,
    N_FACES,
    N_KEEPS,
    N_ROLLS,
    REROLLS,
    ROLL_CHANCES,
)
from yatzy_env.rules.rows import BEFORE_ROLL
from yatzy_env.rules.tables import BOX_SLOTS, Floats, Integers

#: [keep of under five dice, face]
ONE_MORE = np.array(
    [
        [KEEP_INDEX[tuple(sorted((*keep, face + 1)))] for face in range(N_FACES)]
        for keep in KEEPS[:FIRST_ROLL]
    ]
)
#: [keep, slot], padded by repeats.
ONE_FEWER = np.array(
    [
        [
            KEEP_INDEX[keep[:slot] + keep[slot + 1 :]]
            for slot in np.arange(N_DICE) % max(len(keep), 1)
        ]
        for keep in KEEPS
    ]
)

#: The workspace's rows. The outcomes come first. `SCORED + roll` is the worth of scoring a roll
#: at once, and `WORTH + keep` that of some dice in the pass at hand. NEVER is minus infinity.
SCORED = MOST_OUTCOMES
WORTH = SCORED + N_ROLLS
NEVER = WORTH + N_KEEPS
N_ROWS = NEVER + 1
#: [keep]: the row of what choosing all these dice is worth. For a roll, that is to score it.
OWN = (*range(WORTH, WORTH + FIRST_ROLL), *range(SCORED, WORTH))
_SO_FAR, _NO_BOX = BOX_SLOTS, BOX_SLOTS - 1  # in place of a box

_average_program = simd.program(
    simd.mean, [(WORTH + keep, WORTH + ONE_MORE[keep]) for keep in reversed(range(FIRST_ROLL))]
)
_first_roll_program = simd.program(
    simd.weighted_sum(ROLL_CHANCES[0]), [(WORTH, range(WORTH + FIRST_ROLL, NEVER))]
)
_choose_program = simd.program(
    simd.maximum,
    [(WORTH + keep, [own, *np.unique(WORTH + ONE_FEWER[keep])]) for keep, own in enumerate(OWN)],
)


@functools.lru_cache(maxsize=8)
def box_rows(space: Space) -> np.ndarray:
    """[box, roll]: the row of that outcome, times LANES."""
    rows = np.full((_SO_FAR + 1, N_ROLLS), NEVER, np.uint16)
    rows[: space.rules.n_boxes], rows[_SO_FAR] = space.outcome_of.T, range(SCORED, WORTH)
    return rows * LANES


@inlined
def _first_of(boxes: int) -> tuple[int, int]:
    """The first of a set of boxes, and the others."""
    box = 0
    while box < _NO_BOX and not boxes >> box & 1:
        box += 1
    return box, boxes & boxes - 1


@called
def _score(work: Floats, rows: Integers, boxes: int) -> None:
    """Value each roll with no roll left, by the best of a set of boxes, five at a time."""
    a, boxes = _first_of(boxes)
    while True:
        b, boxes = _first_of(boxes)
        c, boxes = _first_of(boxes)
        d, boxes = _first_of(boxes)
        e, boxes = _first_of(boxes)
        of_a, of_b, of_c, of_d, of_e = rows[a], rows[b], rows[c], rows[d], rows[e]
        for roll in range(N_ROLLS):
            targets = ((SCORED + roll) * LANES, (WORTH + FIRST_ROLL + roll) * LANES)
            simd.maximum_into(
                work, targets, (of_a[roll], of_b[roll], of_c[roll], of_d[roll], of_e[roll])
            )
        if boxes == 0:
            return
        a = _SO_FAR


@called
def average(work: Floats) -> None:
    """From the worth of the rolls to that of the keeps before them."""
    _average_program(work)


@called
def _choose(work: Floats) -> None:
    """From the worth of the keeps to that of the rolls before them. It overwrites the keeps."""
    _choose_program(work)


@called
def _average_first_roll(work: Floats) -> None:
    """As `average`, for the keep of no dice alone."""
    _first_roll_program(work)


@spliced
def roll_back(work: Floats, rows: Integers, boxes: int, rolls_left: int) -> None:
    """Value the keeps that are made with so many rolls left, once those with fewer are valued.

    `rows` are `box_rows`, and `boxes` is the set of those that are open in any of the turns.
    """
    if rolls_left == 1:
        _score(work, rows, boxes)
    else:
        _choose(work)
    if rolls_left <= REROLLS:
        average(work)
    else:
        _average_first_roll(work)


@spliced
def roll_back_turn(work: Floats, rows: Integers, boxes: int) -> None:
    """From the worth of the outcomes to that of the whole turn, in the row WORTH."""
    for rolls_left in range(1, BEFORE_ROLL + 1):
        roll_back(work, rows, boxes, rolls_left)
