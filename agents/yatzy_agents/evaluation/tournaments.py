"""Round-robin tournaments, rated in Elo."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import Duel, DuelBatch, duel
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.players.loading import line_up
from yatzy_agents.stats.ratings import rate
from yatzy_env import Card
from yatzy_env.errors import AgentError, YatzyError
from yatzy_env.rules import DEFAULT, Rules, RulesLike

MOST_AGENTS = 64


@dataclass
class Tournament:
    seed: int
    duels: list[Duel] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by agent
    rules: Rules = DEFAULT
    start_card: Card | None = None

    def ratings(self) -> list[dict[str, Any]]:
        """Best first."""
        if not self.duels:
            return []
        names = list(dict.fromkeys(name for duel in self.duels for name in duel.agents))
        pairs = np.array([[names.index(name) for name in duel.agents] for duel in self.duels])
        figures = [(duel.adjusted.mean, duel.adjusted.error, duel.games) for duel in self.duels]
        elo, intervals = rate(pairs, *np.array(figures).T)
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
            "rules": self.rules.stored(),
            **deals.start_facts(self.start_card),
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
    rules: RulesLike = None,
    start_card: object = None,
) -> Tournament:
    """Play `games` games between every two agents, each pair on deals of its own.

    An agent that fails leaves the tournament. All finished duels count, and the others go on.
    """
    if not 2 <= len(agents) <= MOST_AGENTS:
        raise YatzyError(f"a tournament takes 2 to {MOST_AGENTS} agents, not {len(agents)}")
    players: dict[str, Any] = {}
    entrants, rules = line_up(agents, seed, rules)
    for number, (name, agent) in enumerate(entrants, 1):
        players[f"{name} #{number}" if name in players else name] = agent
    result = Tournament(seed, rules=rules, start_card=deals.checked_start(start_card, rules))
    for index, (first, second) in enumerate(itertools.combinations(players.items(), 2)):
        names = [first[0], second[0]]
        if result.failures.keys() & names:
            continue
        tell = on_batch and functools.partial(on_batch, names)
        start = first_game + index * deals.MOST_GAMES
        try:
            result.duels.append(
                duel(
                    first,
                    second,
                    games,
                    seed,
                    first_game=start,
                    workers=workers,
                    on_batch=tell,
                    rules=rules,
                    start_card=start_card,
                )
            )
        except AgentError as error:
            result.failures[str(error.agent)] = str(error)
    return result
