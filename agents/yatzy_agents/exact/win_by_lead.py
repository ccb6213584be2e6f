"""Takes curves over the lead back by one turn. The two-player solver is built of this.

A curve is a chance of winning for each lead. It is 0 below its `low`, and 1 from `low + length`.
"""

from typing import NamedTuple

import numpy as np

from yatzy_agents.exact.simd import LANES, workspace
from yatzy_agents.exact.states import NOWHERE, Space
from yatzy_agents.exact.turn import N_ROWS, WORTH, box_rows, roll_back_turn
from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine.threads import available_cores, in_parts
from yatzy_env.rules.tables import Floats, Integers

_CERTAIN = 1 - 1e-14  # a sum of chances that is 1 but for rounding
_LEAST_PAIRS = 32  # for a thread


class Curves(NamedTuple):
    """A curve for each pair of a mover's state and a waiting player's: arrays [mover, waiter]."""

    low: Integers
    length: Integers
    start: Integers  # in `chances`
    chances: Floats

    @classmethod
    def at_the_end(cls, movers: int = 1) -> "Curves":
        """For so many finished cards, each against one other. A draw counts half."""
        zero = np.zeros((movers, 1), np.int64)
        return cls(zero, zero + 1, zero, np.array([0.5]))


class Turns(NamedTuple):
    """For each of some states, its outcomes' gains and next states: arrays [state, outcome]."""

    gains: Integers
    nexts: Integers  # places among the states one turn on, or NOWHERE


@inlined
def chance_at(curves: Curves, mover: int, waiter: int, lead: int) -> float:
    place = lead - curves.low[mover, waiter]
    if place >= curves.length[mover, waiter]:
        return 1.0
    return curves.chances[curves.start[mover, waiter] + place] if place >= 0 else 0.0


@kernel
def _bound(turns: Turns, later: Curves, low: Integers, length: Integers) -> None:
    """The leads outside which every outcome loses, or every one wins."""
    for own in range(low.shape[0]):
        for other in range(low.shape[1]):
            first, last = 2**30, -(2**30)
            for k in range(turns.gains.shape[1]):
                then = turns.nexts[own, k]
                if then != NOWHERE:
                    top = -later.low[other, then] - turns.gains[own, k]
                    first, last = min(first, top - later.length[other, then] + 1), max(last, top)
            low[own, other], length[own, other] = first, last - first + 1


@kernel
def _fill(
    work: Floats,
    rows: Integers,
    box_of: Integers,
    turns: Turns,
    later: Curves,
    now: Curves,
    pairs: Integers,
) -> None:
    for pair in pairs:
        own, other = divmod(pair, now.low.shape[1])
        gains, nexts, boxes = turns.gains[own], turns.nexts[own], 0
        for k in range(len(nexts)):
            boxes |= (nexts[k] != NOWHERE) << box_of[k]
            for lane in range(LANES):
                work[k, lane] = -np.inf
        out = now.chances[now.start[own, other] :]
        for first in range(0, now.length[own, other], LANES):
            lead = now.low[own, other] + first
            for k in range(len(nexts)):
                if nexts[k] != NOWHERE:
                    for lane in range(LANES):
                        behind = -(lead + lane + gains[k])
                        work[k, lane] = 1 - chance_at(later, other, nexts[k], behind)
            roll_back_turn(work, rows, boxes)
            for lane in range(LANES):
                out[first + lane] = work[WORTH, lane]
            if work[WORTH, LANES - 1] > _CERTAIN:
                now.length[own, other] = first + LANES - 1
                break


def one_turn_back(space: Space, turns: Turns, later: Curves) -> Curves:
    """The movers' curves against each waiting state. `later` has those states as its movers."""
    low, length = np.empty((2, len(turns.gains), len(later.low)), np.int64)
    _bound(turns, later, low, length)
    room = length + -length % LANES
    now = Curves(low, length, room.cumsum().reshape(room.shape) - room, np.empty(room.sum()))
    # In a stride that gives every thread its share of the long curves.
    pairs = np.argsort(np.arange(low.size) % 64, kind="stable")
    tables = (box_rows(space), space.outcomes["box"].astype(np.int64), turns, later, now)
    in_parts(
        lambda part: _fill(workspace(N_ROWS), *tables, pairs[part]),
        len(pairs),
        available_cores(),
        _LEAST_PAIRS,
    )
    return now


def turns_from(space: Space, states: np.ndarray) -> tuple[Turns, np.ndarray]:
    """The turns of some unfinished states, and the states one turn on: one for each future."""
    gains, nexts = space.steps(states)
    is_legal = nexts != NOWHERE
    later, nexts[is_legal] = np.unique(space.futures(nexts[is_legal]), return_inverse=True)
    return Turns(gains, nexts), later
