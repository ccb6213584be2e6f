"""Round-robin tournaments, rated in Elo."""

import itertools
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.bots.external import OutsideBot
from yatzy_agents.bots.limits import Limits
from yatzy_agents.bots.seeds import drawn_seed
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import Duel, DuelBatch, DuelOptions
from yatzy_agents.evaluation.entries import (
    Entries,
    Lineup,
    is_named,
    is_users_bot,
    name_of,
    source_of,
)
from yatzy_agents.evaluation.journals import DuelJournal, digest
from yatzy_agents.evaluation.round_robin import RoundRobin
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.players.folders import is_class, with_classes
from yatzy_agents.players.loading import Player
from yatzy_agents.stats.ratings import groups, rate
from yatzy_env import Card
from yatzy_env.errors import AgentError, YatzyError
from yatzy_env.rules import DEFAULT, Rules, RulesLike

MOST_AGENTS = 64
CLASS_SECONDS = 1.0  # a move, in a tournament with a folder
_MOST_RUNNING = 12  # with more bots than this, each process lasts only for its duels


@dataclass
class Tournament:
    """A tournament's duels and forfeits, from which its ratings follow."""

    seed: int
    duels: list[Duel] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by agent
    rules: Rules = DEFAULT
    start_card: Card | None = None
    agents: list[str] = field(default_factory=list)
    limits: Limits = field(default_factory=Limits)
    resumed: int = 0  # duels that came from a journal
    changed: int = 0  # duels of the journal that were played again, as their agents had changed

    def ratings(self) -> list[dict[str, Any]]:
        """Best first. An agent that forfeited has none, and its duels count for nobody's."""
        duels = [each for each in self.duels if not self.failures.keys() & each.agents]
        if not duels:
            return []
        names = list(dict.fromkeys(name for duel in duels for name in duel.agents))
        pairs = np.array([[names.index(name) for name in duel.agents] for duel in duels])
        if len(apart := groups(pairs)) > 1:
            one, other = (", ".join(names[i] for i in group) for group in apart[:2])
            raise YatzyError(f"no duel connects {one} with {other}: add one, or rate them apart")
        met = [duel.headline() for duel in duels]
        figures = (np.array([each[key] for each in met]) for key in ("win_share", "ci95", "games"))
        elo, intervals = rate(pairs, *figures)
        return [
            {"agent": names[i], "elo": float(elo[i]), "ci95": intervals[i].tolist()}
            for i in np.argsort(-elo, kind="stable")
        ]

    def seconds_per_move(self) -> dict[str, float]:
        seconds, moves = dict.fromkeys(self.agents, 0.0), Counter[str]()
        for each in self.duels:
            for name, spent, made in zip(each.agents, each.seconds, each.moves, strict=True):
                seconds[name] = seconds.get(name, 0) + float(spent)
                moves[name] += int(made)
        return {name: seconds[name] / made for name, made in moves.items() if made}

    def to_dict(self) -> dict[str, Any]:
        """What `yatzy tournament --json` prints. It holds times only under a time limit."""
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
        timed = {"time_limit": self.limits.seconds, "seconds_per_move": self.seconds_per_move()}
        failed = sorted(self.failures.items())
        return {
            "seed": self.seed,
            "rules": self.rules.stored(),
            **deals.start_facts(self.start_card),
            "agents": self.agents or list(table),
            "games": sum(duel.games for duel in self.duels),
            "ratings": self.ratings(),
            "cross_table": table,
            "failures": self.failures,
            "forfeits": [{"name": name, "reason": reason} for name, reason in failed],
            **(timed if self.limits.is_timed else {}),
        }


def tournament(
    agents: Sequence[Any],
    games: int = 1000,
    seed: int | None = None,
    *,
    first_game: int = deals.EVALUATION,
    workers: Workers | None = None,
    on_batch: Callable[[list[str], DuelBatch], object] | None = None,
    rules: RulesLike = None,
    start_card: object = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    journal: Path | str | None = None,
    fresh: bool = False,
) -> Tournament:
    """Play `games` games between every two agents, each pair on deals of its own.

    A folder stands for all its bots. Each bot from a file plays in a process of its own, within
    `time_limit` seconds a move and `memory_limit` megabytes. One that fails forfeits, and the
    others go on. With no `seed`, one is drawn if a folder or a user's bot plays.

    The folder `journal` keeps that seed and the finished duels. A duel there is not played again
    if its agents still play as they did, unless the tournament is `fresh`.
    """
    given = [agents] if is_named(agents) and not isinstance(agents, tuple) else list(agents)
    listed, has_class = with_classes(given), any(map(is_class, given))
    if not 2 <= len(listed) <= MOST_AGENTS:
        raise YatzyError(f"a tournament takes 2 to {MOST_AGENTS} agents, not {len(listed)}")
    deals.check_games(games, 3)
    limits = Limits(CLASS_SECONDS if time_limit is None and has_class else time_limit, memory_limit)
    names, kept, workers = _distinct_names(listed), DuelJournal(journal), workers or Workers()
    is_drawn = seed is None and (has_class or any(map(is_users_bot, listed)))
    asked_rules = None if rules is None else Rules.named(rules).stored()
    sources = [os.fspath(source_of(each)) for each in listed if is_named(each)]
    key = digest(names, sources, games, first_game, asked_rules, repr(start_card), astuple(limits))
    if is_drawn:
        seed = (None if fresh else kept.seed(key)) or drawn_seed()
    result = Tournament(seed or 0, agents=names, limits=limits)
    with Entries(result.seed, limits, too_many=len(names) > _MOST_RUNNING) as entries:
        in_class = [not any(each is own for own in given) for each in listed]
        players = _enter(result, entries, list(map(source_of, listed)), in_class, rules)
        result.start_card = deals.checked_start(start_card, result.rules)
        if is_drawn:
            kept.save_seed(key, result.seed)
        rounds = RoundRobin(names, DuelOptions(games, first_game), limits, workers, kept)
        pairs = [
            Lineup(two, result.rules, result.seed, result.start_card)
            for two in itertools.combinations(players, 2)
        ]
        for pair in pairs if fresh else ():
            rounds.forget(pair)
        for pair in pairs:
            if not result.failures.keys() & pair.names:
                _meet(result, rounds, pair, on_batch)
                for name, bot in pair.players:
                    if isinstance(bot, OutsideBot) and (
                        entries.too_many or name in result.failures
                    ):
                        bot.close()
    return result


def _distinct_names(agents: list[Any]) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(map(name_of, agents), 1):
        names.append(f"{name} #{number}" if name in names else name)
    return names


def _enter(
    result: Tournament, entries: Entries, sources: list[Any], in_class: list[bool], rules: RulesLike
) -> list[Player]:
    """The agents that could be loaded, in their order. A class's bots have no say in the rules,
    and whatever is wrong with one is its own fault."""
    named = list(zip(result.agents, sources, strict=True))
    singles = [each for each, is_in in zip(named, in_class, strict=True) if not is_in]
    players, result.rules = entries.players(singles, rules, result.failures)
    for agent in itertools.compress(named, in_class):
        try:
            players.append(entries.player(agent, result.rules))
        except YatzyError as error:
            result.failures[agent[0]] = str(error)
    return sorted(players, key=lambda player: result.agents.index(player[0]))


def _meet(
    result: Tournament, rounds: RoundRobin, pair: Lineup, on_batch: Callable[..., Any] | None
) -> None:
    def tell(batch: DuelBatch) -> None:
        if on_batch:
            on_batch(pair.names, batch)

    try:
        stored = rounds.stored(pair)
        if stored and rounds.is_repeated(pair, stored):
            result.duels.append(rounds.resumed(pair, stored.batches, tell))
            result.resumed += 1
        else:
            result.duels.append(rounds.played(pair, tell))
            result.changed += bool(stored)
    except AgentError as error:
        result.failures[str(error.agent)] = str(error)
