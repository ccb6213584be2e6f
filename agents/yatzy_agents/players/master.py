"""`master`: the robot, and exact play once that is quick enough."""

from typing import Any

import numpy as np

from yatzy_agents.exact.endgames import exact_win_chances, is_within
from yatzy_agents.exact.solver import solution
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.rows import as_rows

MASTER_BOXES = 5
_TIE = 1e-12


def perfect_actions(rows: np.ndarray, rules: RulesLike = None) -> np.ndarray:
    """Of the moves with the best chance of winning, the one that expects most points."""
    chances = exact_win_chances(rows, rules)
    is_best = chances >= chances.max(1, keepdims=True) - _TIE
    return np.where(is_best, solution(rules).action_values(rows), -np.inf).argmax(1)


class Master:
    """Plays as `early` while it has more than `boxes` open, and in a solo game."""

    name = "master"

    def __init__(self, early: Any, rules: RulesLike = None, boxes: int = MASTER_BOXES) -> None:
        self.early, self.rules, self.boxes = early, Rules.named(rules), boxes

    def act(self, rows: np.ndarray) -> np.ndarray:
        rows = as_rows(rows, self.rules)
        is_late, actions = is_within(rows, self.boxes, self.rules), np.zeros(len(rows), np.int64)
        actions[~is_late] = self.early.act(rows[~is_late])
        actions[is_late] = perfect_actions(rows[is_late], self.rules)
        return actions
