"""`greedy` and `optimal`, which need no training."""

import numpy as np

from yatzy_agents.exact.solver import solution
from yatzy_env import action_masks
from yatzy_env.rules import Rules, RulesLike, transition
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.dice import ALIKE_FACE
from yatzy_env.rules.rows import read_turns


class Greedy:
    """Scores the first roll in the box that gains most."""

    def __init__(self, rules: RulesLike = None) -> None:
        self.rules = Rules.named(rules)

    def act(self, rows: np.ndarray) -> np.ndarray:
        rules, turns = self.rules, read_turns(rows, self.rules)
        face = ALIKE_FACE[turns.roll]
        points = rules.points[rules.placings[1][face, turns.filled], turns.roll].astype(np.int64)
        upper, armed, face = (part[:, None] for part in (turns.upper, turns.armed, face))
        gains = transition.gain(
            rules, upper, armed, face, points, points * np.array(rules.is_upper)
        )
        return FIRST_SCORE + np.where(action_masks(rows, rules)[:, FIRST_SCORE:], gains, -1).argmax(
            1
        )


class Optimal:
    """Plays for the highest expected total, from the solver. It ignores the other card."""

    def __init__(self, rules: RulesLike = None) -> None:
        self.rules = Rules.named(rules)

    def act(self, rows: np.ndarray) -> np.ndarray:
        return solution(self.rules).action_values(rows).argmax(1)
