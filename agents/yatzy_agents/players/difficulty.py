"""How hard a choice is, so that a client can pause as a person would."""

import numpy as np

from yatzy_agents.exact.solver import solution
from yatzy_agents.exact.win_constants import POINTS_TIE
from yatzy_env import Rules

HALVING_GAP = 2.0  # points


def difficulty(rows: np.ndarray, rules: Rules) -> np.ndarray:
    """float [n], from 0 to 1. It halves with every two points by which the best move leads the
    next best. Moves that are worth the same count as one."""
    values = solution(rules).action_values(rows)
    gaps = values.max(1, keepdims=True) - values
    return 0.5 ** (np.where(gaps > POINTS_TIE, gaps, np.inf).min(1) / HALVING_GAP)
