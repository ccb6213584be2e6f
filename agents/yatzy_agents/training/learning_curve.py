"""Measures a point of a run's learning curve."""

import contextlib
import copy
import math
from typing import Any

import numpy as np

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import DuelBatch, duel
from yatzy_agents.evaluation.scores import SoloBatch, evaluate
from yatzy_agents.graphs.policy import Policy
from yatzy_agents.learners.opponents import labels
from yatzy_agents.learners.settings import LearnerConfig, rivals

_SOLO_FIGURES = ("mean", "adjusted_mean", "upper_bonus_rate", "yatzy_rate", "yatzy_bonus_rate")
#: Its figures, whose `score` is the luck-adjusted one that the learner aims at, and that by deal.
Measured = tuple[dict[str, Any], np.ndarray]


def measure(policy: Policy, config: LearnerConfig) -> Measured:
    """Every policy of a run gets the same deals."""
    if policy.plays_to_win or getattr(config, "opponent", None):
        return _against_rivals(policy, config)
    batches: list[SoloBatch] = []
    data = evaluate(
        policy,
        config.eval_games,
        config.seed,
        first_game=deals.SELECTION,
        start_card=config.start_card,
        on_batch=batches.append,
    ).to_dict()
    point = {"score": data["adjusted_mean"], "ci95": data["adjusted_ci95"]}
    point |= {name: data[name] for name in _SOLO_FIGURES}
    return point, np.concatenate([batch.adjusted for batch in batches])


def _against_rivals(policy: Policy, config: LearnerConfig) -> Measured:
    """The rivals share the games, each on deals of its own, and count alike."""
    sources = rivals(config.with_objects())
    batches: list[DuelBatch] = []
    met = [
        duel(
            policy,
            _to_measure(source),
            max(config.eval_games // len(sources), 10),
            config.seed,
            first_game=deals.SELECTION + place * deals.MOST_GAMES,
            rules=policy.rules,
            estimator=policy if policy.estimates_wins else None,
            start_card=config.start_card,
            on_batch=batches.append,
        ).to_dict()
        for place, source in enumerate(sources)
    ]
    shares = [each["win_share"] for each in met]
    share, ends = float(np.mean(shares)), np.array([each["ci95"] for each in met]).T
    below, above = (math.dist(end, shares) / len(met) for end in ends)
    figures = {
        "score": share,
        "ci95": [share - below, share + above],
        "win_share": share,
        "mean": float(np.mean([each["mean_totals"][0] for each in met])),
        **{f"win_share/{name}": each for name, each in zip(labels(sources), shares, strict=True)},
    }
    return figures, np.concatenate([(x.results - x.luck).mean(1) for x in batches])


def _to_measure(opponent: str) -> Any:
    """An object plays as a copy where it can, so that measuring changes no weight."""
    if (given := getattr(opponent, "given", None)) is None:
        return str(opponent)
    with contextlib.suppress(TypeError, copy.Error):
        return copy.deepcopy(given)
    return given
