"""The exact chance of winning for the player who has the game's very last turn."""

import numpy as np

from yatzy_agents.exact.lookahead import turn_values
from yatzy_agents.exact.states import NOWHERE, space_of, unpack
from yatzy_env.rules import RulesLike
from yatzy_env.rules.transition import outcome


def last_turn_table(rules: RulesLike = None) -> tuple[np.ndarray, np.ndarray, int]:
    """Returns `row` [open box, armed, upper], `chances` [row, lead - lowest], and `lowest`.

    A draw counts half. The first lead always loses and the last always wins, so clamp to them.
    """
    space = space_of(rules)
    rules, states = space.rules, space.by_round[-2]
    gains, nexts = space.steps(states)
    kinds, kind = np.unique(np.where(nexts == NOWHERE, -np.inf, gains), axis=0, return_inverse=True)
    lowest = -int(gains.max()) - 1
    chances = [
        turn_values(np.where(np.isinf(kinds), -np.inf, (outcome(lead + kinds) + 1) / 2), rules)
        for lead in range(lowest, 2)
    ]
    filled, upper, armed = unpack(rules, states)
    row = np.zeros((rules.n_boxes, 2, space.n_uppers), np.int64)
    row[np.log2(rules.all_boxes - filled).astype(int), armed, upper] = kind.ravel()
    if not rules.yatzy_bonus:
        row[:, 1] = row[:, 0]
    return row, np.array(chances).T, lowest
