"""How a robot plays below its best. A strength is a solo mean, and a level is a named strength.

A robot's ladder lists ways of playing from the weakest to its best, each with its measured mean.
On a rung the robot yields to each of its habits with some odds, the less the more that loses, and
never if it loses the rung's width. Otherwise it plays its best move. It judges as if it played
solo, so it errs alike whether it leads or trails. A strength mixes the two rungs around it.
"""

import hashlib
import math
import re
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from yatzy_agents.exact.solver import solution
from yatzy_agents.players.habits import lure_table
from yatzy_env.rules import DEFAULT, Rules

TARGETS = {"beginner": 170, "easy": 200, "medium": 225, "hard": 245}
LEVELS = (*TARGETS, "champion")
_LOWEST = 120
#: A level's name, or a strength: a solo mean.
Level = str | float

#: Each rung's width in points, and its odds for each of `habits.HABITS`. The weakest is first.
RUNGS = (
    (1000, (30, 100, 1000, 30, 300, 1000, 10_000)),
    (200, (8, 100, 100, 25, 60, 100, 200)),
    (100, (4, 80, 50, 20, 20, 40, 15)),
    (60, (2, 60, 30, 15, 10, 20, 3)),
    (42, (1.3, 40, 20, 12, 6, 13, 0.6)),
    (31, (1, 30, 15, 10, 5, 10, 0)),
    (23, (0.65, 20, 10, 6.5, 3.2, 6.5, 0)),
    (17, (0.4, 12, 6, 4, 2, 4, 0)),
    (12, (0.3, 7, 3.5, 2.5, 1.2, 2.5, 0)),
    (8, (0.25, 4, 2, 1.4, 0.7, 1.4, 0)),
    (5, (0.2, 2, 1, 0.7, 0.4, 0.7, 0)),
    (1, (0, 0, 0, 0, 0, 0, 0)),
)
CHAMPION = -1.0  # in place of a place on the ladder


def _scaled(mean: float, rules: Rules) -> float:
    """Under other rules, a mean is the same share of the optimum."""
    if rules == DEFAULT:
        return mean
    return round(mean * solution(rules).expected_score / solution().expected_score, 1)


def targets(rules: Rules) -> dict[str, float]:
    return {level: _scaled(mean, rules) for level, mean in TARGETS.items()}


def level_means(rules: Rules, best_mean: float | None, ladder: "Ladder | None") -> dict[str, float]:
    """What one robot averages at each level: the target, unless it cannot play so well or badly."""
    most = math.inf if best_mean is None else round(best_mean)
    least = round(ladder.means[0], 1) if ladder else 0
    return {level: min(max(mean, least), most) for level, mean in targets(rules).items()}


def lowest_strength(rules: Rules) -> float:
    return _scaled(_LOWEST, rules)


def nearest_level(mean: float, rules: Rules) -> str:
    means = targets(rules) | {LEVELS[-1]: solution(rules).expected_score}
    return min(means, key=lambda level: abs(means[level] - mean))


def split_level(source: str) -> tuple[str, Level | None]:
    """A source such as "robot@190" or "mine.onnx@easy", as its robot and its level."""
    robot, at, level = source.rpartition("@")
    if at and level in LEVELS:
        return robot, level
    if at and re.fullmatch(r"-?\d{1,9}(\.\d*)?", level):
        return robot, float(level)
    return source, None


def chances_on_rungs(tempted: Any, best: Any, loss: Any, widths: Any, odds: Any) -> Any:
    """[n, rungs, actions], from NumPy arrays or torch tensors.

    `tempted` [n, habits, actions] and `best` [n, actions] are one-hot, and `loss` [n, actions] is
    in the unit of `widths` [rungs, 1]. `odds` are [rungs, habits].
    """
    tempted = tempted * (1 - best[:, None])
    lost = (tempted * loss[:, None]).sum(2)
    weights = (odds * (1 - lost[:, None] / widths).clip(0, 1)) @ tempted + best[:, None]
    return weights / weights.sum(2)[:, :, None]


def mixed(chances: np.ndarray, places: np.ndarray) -> np.ndarray:
    """[n, actions], from `chances` [n, rungs, actions]. Place 2.25 is a quarter of rung 3."""
    nearness = 1 - np.abs(places[:, None] - np.arange(chances.shape[1]))
    return (nearness.clip(min=0)[:, None] @ chances)[:, 0]


def digest_of_habits(rules: Rules) -> str:
    """Names the habits with which a ladder was measured. Its file holds their table."""
    return hashlib.sha256(lure_table(rules).astype("<i2").tobytes()).hexdigest()[:16]


@dataclass(frozen=True)
class Ladder:
    """The rungs that one robot has, the weakest first. The last never errs."""

    means: list[float]
    widths: list[float]  # in the unit of the robot's preferences
    odds: list[list[float]]
    lowest: float  # the least strength on offer
    habits: str  # their digest

    @property
    def highest(self) -> int:
        return math.floor(self.means[-1]) + 1

    def place(self, strength: float) -> float:
        if strength >= self.means[-1]:
            return CHAMPION
        return float(np.interp(strength, self.means, range(len(self.means))))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Ladder":
        return cls(**{field.name: data[field.name] for field in fields(cls)})
