"""Round-robin tournaments, rated in Elo."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import Duel, DuelBatch, duel
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.players.loading import named
from yatzy_env.errors import AgentError, YatzyError

ELO_PER_LOGIT = 400 / math.log(10)
MOST_AGENTS = 64
_RESAMPLES = 1000


def fit_elo(pairs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Bradley-Terry ratings [..., agent], averaging 0, for `pairs` [pair, 2] with these shares."""
    agents = np.eye(pairs.max() + 1)
    design = agents[pairs[:, 0]] - agents[pairs[:, 1]]
    logits = np.zeros((*shares.shape[:-1], len(agents)))
    for _ in range(40):  # Newton's method, in steps short enough not to overshoot
        expected = 1 / (1 + np.exp(-logits @ design.T))
        curvature = (design.T * (expected * (1 - expected))[..., None, :]) @ design
        step = np.linalg.solve(curvature + 1e-9 * agents, ((shares - expected) @ design)[..., None])
        logits += step[..., 0].clip(-1, 1)
        if np.abs(step).max() < 1e-6:
            break
    return (logits - logits.mean(-1, keepdims=True)) * ELO_PER_LOGIT


@dataclass
class Tournament:
    seed: int
    duels: list[Duel] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by agent

    def ratings(self) -> list[dict[str, Any]]:
        """Best first. The intervals come from redrawing each duel's share within its error."""
        if not self.duels:
            return []
        names = list(dict.fromkeys(name for duel in self.duels for name in duel.agents))
        pairs = np.array([[names.index(name) for name in duel.agents] for duel in self.duels])
        shares, errors, least = np.array(
            [(duel.adjusted.mean, duel.adjusted.error, 0.5 / duel.games) for duel in self.duels]
        ).T
        # A clean sweep counts as half a game short of one, which keeps its rating finite.
        errors = np.where(
            np.minimum(shares, 1 - shares) <= least, np.maximum(errors, least), errors
        )
        redrawn = np.random.default_rng(0).normal(shares, errors, (_RESAMPLES, len(shares)))
        elo, resampled = (fit_elo(pairs, x.clip(least, 1 - least)) for x in (shares, redrawn))
        intervals = np.quantile(resampled, [0.025, 0.975], axis=0).T
        return [
            {"agent": names[i], "elo": float(elo[i]), "ci95": intervals[i].tolist()}
            for i in np.argsort(-elo, kind="stable")
        ]

    def to_dict(self) -> dict[str, Any]:
        table: dict[str, dict[str, Any]] = {}
        for result in map(Duel.headline, self.duels):
            (first, second), share, (low, high) = (
                result[key] for key in ("agents", "win_share", "ci95")
            )
            table.setdefault(first, {})[second] = {"win_share": share, "ci95": [low, high]}
            table.setdefault(second, {})[first] = {
                "win_share": 1 - share,
                "ci95": [1 - high, 1 - low],
            }
        return {
            "seed": self.seed,
            "games": sum(duel.games for duel in self.duels),
            "ratings": self.ratings(),
            "cross_table": table,
            "failures": self.failures,
        }


def tournament(
    agents: Sequence[Any],
    games: int = 1000,
    seed: int = 0,
    *,
    first_game: int = deals.EVALUATION,
    workers: Workers | None = None,
    on_batch: Callable[[list[str], DuelBatch], object] | None = None,
) -> Tournament:
    """Play `games` games between every two agents, each pair on deals of its own.

    An agent that fails leaves the tournament. All finished duels count, and the others go on.
    """
    if not 2 <= len(agents) <= MOST_AGENTS:
        raise YatzyError(f"a tournament takes 2 to {MOST_AGENTS} agents, not {len(agents)}")
    players: dict[str, Any] = {}
    for number, (name, agent) in enumerate((named(agent, seed) for agent in agents), 1):
        players[f"{name} #{number}" if name in players else name] = agent
    result = Tournament(seed)
    for index, (first, second) in enumerate(itertools.combinations(players.items(), 2)):
        names = [first[0], second[0]]
        if result.failures.keys() & names:
            continue
        tell = on_batch and functools.partial(on_batch, names)
        start = first_game + index * deals.MOST_GAMES
        try:
            result.duels.append(
                duel(first, second, games, seed, first_game=start, workers=workers, on_batch=tell)
            )
        except AgentError as error:
            result.failures[str(error.agent)] = str(error)
    return result
