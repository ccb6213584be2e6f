"""`optimal` at any level or strength, for rules that have no trained robot."""

import functools
import hashlib
import json

import numpy as np

from yatzy_agents.evaluation.calibration import measure_ladder
from yatzy_agents.exact.cache import cached
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.card_values import best_actions
from yatzy_agents.players.habits import Habits, lure_table, prized_table
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.loading import win_estimator
from yatzy_agents.players.strengths import (
    RUNGS,
    Ladder,
    chances_on_rungs,
    digest_of_habits,
    targets,
)
from yatzy_env.rules import DEFAULT, Rules

NAME = "optimal"
RUNG_GAMES = 2000


class OptimalRobot(LevelledRobot):
    """It plays as the file of `yatzy export optimal` does, but from the solver, with no graph."""

    ladder: Ladder
    hash = _called = NAME

    def __init__(self, rules: Rules) -> None:
        self.rules, self.ladder = rules, _measured_ladder(rules)
        self._habits = Habits(lure_table(rules), prized_table(rules), rules)

    def _targets(self) -> list[float]:
        return list(targets(self.rules).values())

    def _best_actions(self, rows: np.ndarray) -> np.ndarray:
        return best_actions(solution(self.rules).action_values(rows))

    def _chances(self, rows: np.ndarray) -> np.ndarray:
        choices = self._habits.choices(rows, solution(self.rules).action_values(rows))
        widths, odds = np.array(self.ladder.widths)[:, None], np.array(self.ladder.odds)
        return chances_on_rungs(*choices, widths, odds)


def _measured_ladder(rules: Rules) -> Ladder:
    def measure() -> np.ndarray:
        ladder = measure_ladder(solution(rules).action_values, rules, RUNG_GAMES)
        return np.array(json.dumps(ladder.to_dict()))

    habits = RUNGS, digest_of_habits(rules), prized_table(rules).tolist()
    rungs = hashlib.sha256(str(habits).encode()).hexdigest()[:8]
    return Ladder.from_dict(json.loads(str(cached(f"ladder-{rungs}", measure, rules))))


@functools.lru_cache(maxsize=8)
def standard_robot(rules: Rules) -> LevelledRobot:
    """The one whose levels a record names: the shipped robot, or under other rules `optimal`."""
    return win_estimator() if rules == DEFAULT else OptimalRobot(rules)
