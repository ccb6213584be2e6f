"""The exact chance of winning for the player who has the game's very last turn."""

import functools

import numpy as np

from yatzy_agents.exact.lookahead import turn_values
from yatzy_agents.exact.states import N_UPPERS, NOWHERE, by_round, parts_of, steps
from yatzy_env import rules


@functools.cache
def last_turn_table() -> tuple[np.ndarray, np.ndarray, int]:
    """Returns `row` [open box, armed, upper], `chances` [row, lead - lowest], and `lowest`.

    A draw counts half. The first lead always loses and the last always wins, so clamp to them.
    """
    states = by_round()[-2]
    gains, nexts = steps(states)
    kinds, kind = np.unique(np.where(nexts == NOWHERE, -np.inf, gains), axis=0, return_inverse=True)
    lowest = -int(gains.max()) - 1
    chances = [
        turn_values(np.where(np.isinf(kinds), -np.inf, (rules.outcome(lead + kinds) + 1) / 2))
        for lead in range(lowest, 2)
    ]
    filled, upper, armed = parts_of.py_func(states)
    row = np.zeros((rules.N_BOXES, 2, N_UPPERS), np.int64)
    row[np.log2(rules.ALL_BOXES - filled).astype(int), armed, upper] = kind.ravel()
    return row, np.array(chances).T, lowest
