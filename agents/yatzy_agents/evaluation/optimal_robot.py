"""`optimal` at any level or strength, for rules that have no trained robot."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.evaluation.calibration import measure_ladder
from yatzy_agents.exact.cache import cached
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.habits import Habits, lure_table, prized_table
from yatzy_agents.players.loading import win_estimator
from yatzy_agents.players.robots import Robot
from yatzy_agents.players.strengths import (
    CHAMPION,
    LEVELS,
    RUNGS,
    Ladder,
    chances_on_rungs,
    digest_of_habits,
    targets,
)
from yatzy_env.rules import DEFAULT, Rules

NAME = "optimal"
RUNG_GAMES = 2000


class OptimalRobot(Robot):
    """It plays as the file of `yatzy export optimal` does, but from the solver, with no graph."""

    ladder: Ladder

    def __init__(self, rules: Rules, ladder: Ladder | None = None) -> None:
        self.rules, self.ladder = rules, ladder or _measured_ladder(rules)
        self.path, self.hash, self.level, self.seed, self.metadata = (
            Path(NAME),
            NAME,
            LEVELS[-1],
            0,
            {},
        )
        self.plays_to_win = self.estimates_wins = False
        self._win_player, self._card_values = None, solution(rules)
        self._habits = Habits(lure_table(rules), prized_table(rules), rules)
        places = [*map(self.ladder.place, targets(rules).values()), CHAMPION]
        self._named_places = dict(zip(LEVELS, places, strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return OptimalRobot, (self.rules, self.ladder)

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
def standard_robot(rules: Rules) -> Robot:
    """The one whose levels a record names: the shipped robot, or under other rules `optimal`."""
    return win_estimator() if rules == DEFAULT else OptimalRobot(rules)
