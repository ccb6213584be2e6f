"""Measures a point of a run's learning curve."""

import math
from typing import Any

import numpy as np

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import duel
from yatzy_agents.evaluation.scores import evaluate
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.opponents import labels
from yatzy_agents.learners.settings import rivals

_SOLO_FIGURES = ("mean", "adjusted_mean", "upper_bonus_rate", "yatzy_rate", "yatzy_bonus_rate")


def measure(learner: Learner) -> dict[str, Any]:
    """Its `score` is the luck-adjusted figure that the learner aims at."""
    config, policy = learner.config, learner.policy
    if policy.plays_to_win or getattr(config, "opponent", None):
        return _against_rivals(learner)
    data = evaluate(
        policy,
        config.eval_games,
        config.seed,
        first_game=deals.SELECTION,
        start_card=config.start_card,
    ).to_dict()
    point = {"score": data["adjusted_mean"], "ci95": data["adjusted_ci95"]}
    return point | {name: data[name] for name in _SOLO_FIGURES}


def _against_rivals(learner: Learner) -> dict[str, Any]:
    """The rivals share the games, each on deals of its own, and count alike."""
    config, policy = learner.config, learner.policy
    sources = rivals(config.model_dump())
    met = [
        duel(
            policy,
            source,
            max(config.eval_games // len(sources), 10),
            config.seed,
            first_game=deals.SELECTION + place * deals.MOST_GAMES,
            estimator=policy if hasattr(policy, "win_chances") else None,
            start_card=config.start_card,
        ).to_dict()
        for place, source in enumerate(sources)
    ]
    shares = [each["win_share"] for each in met]
    share, ends = float(np.mean(shares)), np.array([each["ci95"] for each in met]).T
    below, above = (math.dist(end, shares) / len(met) for end in ends)
    return {
        "score": share,
        "ci95": [share - below, share + above],
        "win_share": share,
        "mean": float(np.mean([each["mean_totals"][0] for each in met])),
        **{f"win_share/{name}": each for name, each in zip(labels(sources), shares, strict=True)},
    }
