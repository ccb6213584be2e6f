"""Chances of winning from the solver alone: each card's points to come, as a normal curve."""

import math

import numpy as np

from yatzy_agents.exact import lookahead
from yatzy_agents.exact.moments import MEAN, VARIANCE, optimal_figures
from yatzy_agents.exact.states import (
    NOWHERE,
    OutcomeArray,
    follow,
    read_duel_turns,
    space_of,
    unpack,
)
from yatzy_env.compiled import kernel
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.rows import as_rows
from yatzy_env.rules.tables import Floats, Integers, RulesArray
from yatzy_env.rules.transition import outcome


@kernel
def _write_chances(
    rule_set: RulesArray,
    outcomes: OutcomeArray,
    figures: Floats,
    own: Integers,
    other: Integers,
    leads: Integers,
    out: Floats,
) -> None:
    for i in range(len(out)):
        card, rival = unpack(rule_set[0], own[i]), figures[other[i]]
        for k in range(len(outcomes)):
            gain, then = follow(rule_set[0], card, outcomes[k])
            if then == NOWHERE:
                out[i, k] = -np.inf
                continue
            lead = np.float64(leads[i] + gain) + figures[then, MEAN] - rival[MEAN]
            spread = math.sqrt(2.0 * (figures[then, VARIANCE] + rival[VARIANCE]))
            out[i, k] = (1 + (math.erf(lead / spread) if spread > 0 else outcome(lead))) / 2


class SpreadEstimator:
    """Assumes that both play for points from the next turn on. The very last turn is exact."""

    def __init__(self, rules: RulesLike = None) -> None:
        self.rules = Rules.named(rules)

    def win_chances(self, rows: np.ndarray) -> np.ndarray:
        """[n, actions], as a robot gives them: 0 where illegal, and in solo rows."""
        rules, rows, space = self.rules, as_rows(rows, self.rules), space_of(self.rules)
        roll, rolls_left, *cards = read_duel_turns(rows, rules)
        chances = np.empty((len(rows), len(space.outcomes)))
        _write_chances(*space.tables, optimal_figures(rules), *cards, chances)
        wins = lookahead.action_values(chances, roll, rolls_left, rules=rules)
        return wins.clip(0, 1) * (rows[:, -1:] != OPEN)
