"""The solo means at which a robot's weaker levels play."""

import re

from yatzy_agents.exact.solver import solution
from yatzy_env.rules import DEFAULT, Rules

TARGETS = {"beginner": 170, "easy": 200, "medium": 225, "hard": 245}
LEVELS = (*TARGETS, "champion")
_LOWEST = 120
#: A level's name, or a strength: a solo mean.
Level = str | float


def _scaled(mean: float, rules: Rules) -> float:
    """Under other rules, a mean is the same share of the optimum."""
    if rules == DEFAULT:
        return mean
    return round(mean * solution(rules).expected_score / solution().expected_score, 1)


def targets(rules: Rules) -> dict[str, float]:
    return {level: _scaled(mean, rules) for level, mean in TARGETS.items()}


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
