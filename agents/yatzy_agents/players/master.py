"""`master`: the robot, and exact play once that is quick enough."""

from typing import Any

import numpy as np

from yatzy_agents.exact.endgames import exact_win_chances, is_quick, is_within
from yatzy_agents.exact.solver import solution
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.rows import as_rows

_ALWAYS_BOXES, _MOST_PAIRS = 4, 3000
_TIE = 1e-12


def likeliest_winners(chances: np.ndarray, rows: np.ndarray, rules: Rules) -> np.ndarray:
    """Of the moves with the best `chances` of winning, the one that expects most points."""
    is_best = chances >= chances.max(1, keepdims=True) - _TIE
    return np.where(is_best, solution(rules).action_values(rows), -np.inf).argmax(1)


class Master:
    """Plays exactly with four boxes open, or five in a small position. Otherwise it is `early`."""

    name = "master"

    def __init__(self, early: Any, rules: RulesLike = None) -> None:
        self.early, self.rules = early, Rules.named(rules)

    def act(self, rows: np.ndarray) -> np.ndarray:
        rows = as_rows(rows, self.rules)
        is_late = is_within(rows, _ALWAYS_BOXES, self.rules) | is_quick(
            rows, self.rules, _MOST_PAIRS
        )
        actions = np.zeros(len(rows), np.int64)
        actions[~is_late] = self.early.act(rows[~is_late])
        chances = exact_win_chances(rows[is_late], self.rules)
        actions[is_late] = likeliest_winners(chances, rows[is_late], self.rules)
        return actions
