"""Two solo tables that together come close to perfect two-player play in the last rounds.

For each late state, one holds the best chance of outscoring each number of points, and the other
the chances of the points to come under optimal solo play. An outcome is worth its own card's first
curve, averaged over the opponent's second. Late chances are too jagged for a small network.
"""

import functools
from typing import NamedTuple

import numpy as np

from yatzy_agents.exact.cache import cached
from yatzy_agents.exact.lookahead import outcome_chances, outcome_values
from yatzy_agents.exact.packing import entries, packing_of
from yatzy_agents.exact.solver import solution
from yatzy_agents.exact.states import NOWHERE, Space, space_of
from yatzy_agents.exact.win_by_lead import Curves, Turns, one_turn_back
from yatzy_env.compiled import kernel
from yatzy_env.rules import Rules
from yatzy_env.rules.tables import Floats

LATE_BOXES = 4  # that the mover has open, at most
WIDTH = 200  # of the points to come; any more count as the last
SURE = 2**15 - 1  # stands for a chance of 1
BLOCK = 8  # a curve begins and ends with a flat block, so that a graph can fetch whole blocks
_NEGLIGIBLE = 1e-4  # a chance this near to 0 or 1 counts as that
_CHUNK = 2048


class LateTables(NamedTuple):
    """Ragged tables by entry. Entry e's values run from `start[e]` up to `start[e + 1]`."""

    win_low: np.ndarray  # int32: the lead over the opponent's final total at an entry's first value
    win_start: np.ndarray  # int32
    wins: np.ndarray  # int16: the chance of winning, from 0 to SURE; beyond its ends it is as there
    come_start: np.ndarray  # int32
    to_come: np.ndarray  # uint8: in proportion to the root of the chance of 0, 1, ... points


def _turns(space: Space, boxes: int) -> tuple[np.ndarray, Turns]:
    """The entries' states with so many open boxes, and their turns among those with one fewer."""
    packing = packing_of(space)
    gains, nexts = space.steps(states := packing.states[packing.open_boxes == boxes])
    places = (
        entries(space, packing.start, packing.rank, nexts) - (packing.open_boxes < boxes - 1).sum()
    )
    return states, Turns(gains, np.where(nexts == NOWHERE, NOWHERE, places))


def _seen_by_the_other(curves: Curves) -> Curves:
    """As if a player whose card is finished had a turn in between."""
    start, length = len(curves.chances) - curves.start - curves.length, curves.length
    parts = (-(curves.low + length - 1), length, start)
    low, length, start = (np.ascontiguousarray(part.T) for part in parts)
    return Curves(low, length, start, 1 - curves.chances[::-1])


def _win_curves(space: Space) -> list[tuple[int, np.ndarray]]:
    rounds = [Curves.at_the_end((packing_of(space).open_boxes == 0).sum())]
    for boxes in range(1, min(LATE_BOXES, space.rules.n_boxes)):
        with np.errstate(all="ignore"):  # the room between the curves holds anything
            later = _seen_by_the_other(rounds[-1])
        rounds.append(one_turn_back(space, _turns(space, boxes)[1], later))
    found = []
    for curves in rounds:
        for low, length, start in zip(*(part.ravel().tolist() for part in curves[:3]), strict=True):
            values = np.append(curves.chances[start : start + length], 1)
            first, last = (values > _NEGLIGIBLE).argmax(), (values > 1 - _NEGLIGIBLE).argmax()
            padded = np.r_[[0] * BLOCK, values[first:last], [1] * (BLOCK + (first - last) % BLOCK)]
            found.append((low + first - BLOCK, np.rint(padded * SURE)))
    return found


@kernel
def _spread(turns: Turns, chances: Floats, later: Floats, out: Floats) -> None:
    for i in range(len(out)):
        for k in range(chances.shape[1]):
            if chances[i, k] > 0:
                gain, then = turns.gains[i, k], later[turns.nexts[i, k]]
                for points in range(WIDTH):
                    out[i, min(gain + points, WIDTH - 1)] += chances[i, k] * then[points]


def _distributions(space: Space) -> list[np.ndarray]:
    rules, now = space.rules, np.eye(1, WIDTH).repeat((packing_of(space).open_boxes == 0).sum(), 0)
    found = [now[:, :1][i] * 255 for i in range(len(now))]
    for boxes in range(1, min(LATE_BOXES, rules.n_boxes) + 1):
        (states, turns), later = _turns(space, boxes), now
        now = np.zeros((len(states), WIDTH))
        for first in range(0, len(states), _CHUNK):
            part = slice(first, first + _CHUNK)
            chances = outcome_chances(
                outcome_values(solution(rules).values, states[part], rules), rules
            )
            _spread(Turns(turns.gains[part], turns.nexts[part]), chances, later, now[part])
            roots = np.rint(255 * np.sqrt(now[part] / now[part].max(1, keepdims=True)))
            found += [np.trim_zeros(row, "b") for row in roots.astype(np.uint8)]
    return found


@functools.lru_cache(maxsize=8)
def late_tables(rules: Rules) -> LateTables:
    space = space_of(rules)

    @functools.cache
    def build() -> LateTables:
        (lows, wins), to_come = zip(*_win_curves(space), strict=True), _distributions(space)
        starts = [np.cumsum([0, *map(len, each)], dtype=np.int32) for each in (wins, to_come)]
        values = np.concatenate(wins).astype(np.int16), np.concatenate(to_come).astype(np.uint8)
        return LateTables(np.array(lows, np.int32), starts[0], values[0], starts[1], values[1])

    def stored(name: str) -> np.ndarray:
        return cached(name, lambda: getattr(build(), name), rules)

    return LateTables(*map(stored, LateTables._fields))
