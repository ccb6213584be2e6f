"""The solo means at which a robot's weaker levels play."""

from yatzy_agents.exact.solver import solution
from yatzy_env import Rules

TARGETS = {"beginner": 170, "easy": 200, "medium": 225, "hard": 245}


def targets(rules: Rules) -> dict[str, float]:
    """Each level's solo mean. Under other rules it is the same share of the optimum."""
    share = solution(rules).expected_score / solution().expected_score
    return {
        level: mean if share == 1 else round(mean * share, 1) for level, mean in TARGETS.items()
    }
