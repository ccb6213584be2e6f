"""Round-robin tournaments, rated in Elo."""

import itertools
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import Duel, DuelBatch, duel
from yatzy_agents.evaluation.entries import Entries, is_named, name_of, source_of
from yatzy_agents.evaluation.journals import DuelJournal, digest
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.players.folders import is_class, with_classes
from yatzy_agents.players.outside import OutsideBot
from yatzy_agents.players.processes import Limits
from yatzy_agents.stats.ratings import groups, rate
from yatzy_env import Card
from yatzy_env.errors import AgentError, YatzyError
from yatzy_env.rules import DEFAULT, Rules, RulesLike

MOST_AGENTS = 64
CLASS_SECONDS = 1.0  # a move, in a tournament with a folder
_MOST_RUNNING = 12  # with more bots than this, each process lasts only for its duels


@dataclass
class Tournament:
    seed: int
    duels: list[Duel] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by agent
    rules: Rules = DEFAULT
    start_card: Card | None = None
    agents: list[str] = field(default_factory=list)
    limits: Limits = field(default_factory=Limits)
    resumed: int = 0  # duels that came from a journal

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
        """Times are in it only under a time limit. Otherwise it is the same at every run."""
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
    seed: int = 0,
    *,
    first_game: int = deals.EVALUATION,
    workers: Workers | None = None,
    on_batch: Callable[[list[str], DuelBatch], object] | None = None,
    rules: RulesLike = None,
    start_card: object = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    journal: Path | str | None = None,
) -> Tournament:
    """Play `games` games between every two agents, each pair on deals of its own.

    A folder stands for all its bots. Each bot from a file plays in a process of its own, within
    `time_limit` seconds a move and `memory_limit` megabytes. One that fails forfeits, and the
    others go on. Duels that the folder `journal` holds already are not played again.
    """
    given = [agents] if is_named(agents) and not isinstance(agents, tuple) else list(agents)
    listed = with_classes(given)
    of_a_class = [not any(each is own for own in given) for each in listed]
    if not 2 <= len(listed) <= MOST_AGENTS:
        raise YatzyError(f"a tournament takes 2 to {MOST_AGENTS} agents, not {len(listed)}")
    deals.check_games(games, 3)
    seconds = CLASS_SECONDS if time_limit is None and any(map(is_class, given)) else time_limit
    result = Tournament(seed, limits=Limits(seconds, memory_limit))
    with Entries(seed, result.limits) as entries:
        players = _enter(result, entries, listed, of_a_class, rules)
        result.start_card = deals.checked_start(start_card, result.rules)
        rounds = _RoundRobin(result, players, games, workers or Workers(), DuelJournal(journal))
        for index, names in enumerate(itertools.combinations(result.agents, 2)):
            if not result.failures.keys() & names:
                rounds.play(list(names), first_game + index * deals.MOST_GAMES, on_batch)
    return result


def _is_imported(agent: Any) -> bool:
    """A module that the caller imported may hold state that no other process has."""
    return isinstance(source := source_of(agent), str) and source.partition(":")[0] in sys.modules


def _enter(
    result: Tournament,
    entries: Entries,
    agents: list[Any],
    of_a_class: list[bool],
    rules: RulesLike,
) -> dict[str, Any]:
    """The agents that could be loaded, by name. A class's bots have no say in the rules."""
    for number, name in enumerate(map(name_of, agents), 1):
        result.agents.append(f"{name} #{number}" if name in result.agents else name)
    pairs = list(zip(result.agents, map(source_of, agents), strict=True))

    def loaded(pair: Any) -> bool:
        try:
            if isinstance(bot := pair[1], OutsideBot):
                bot.start()
                if len(agents) > _MOST_RUNNING:
                    bot.close()
        except AgentError as error:
            result.failures[pair[0]] = str(error)
        return pair[0] not in result.failures

    singles = [
        entries.outside(pair, rules, not _is_imported(pair))
        for pair, in_class in zip(pairs, of_a_class, strict=True)
        if not in_class
    ]
    players, result.rules = entries.players(list(filter(loaded, singles)), rules)
    players = list(filter(loaded, players))
    for pair in itertools.compress(pairs, of_a_class):
        try:
            if loaded(entry := entries.outside(pair, result.rules, True)):
                players += entries.players([entry], result.rules)[0]
        except YatzyError as error:
            result.failures[pair[0]] = str(error)
    return dict(players)


class _RoundRobin:
    def __init__(
        self,
        result: Tournament,
        players: dict[str, Any],
        games: int,
        workers: Workers,
        journal: DuelJournal,
    ) -> None:
        self.result, self.players, self.games = result, players, games
        self.workers, self.journal = workers, journal
        game = result.seed, games, result.rules.stored(), deals.start_facts(result.start_card)
        self._keys = {
            name: digest(name, _version(agent), *game, *astuple(result.limits))
            for name, agent in players.items()
        }

    def play(self, names: list[str], first_game: int, on_batch: Callable[..., Any] | None) -> None:
        result, agents = self.result, [self.players[name] for name in names]
        size = self.workers.batch_for(*agents)
        key = digest([self._keys[name] for name in names], first_game, size)
        for name in names:
            if reason := self.journal.forfeit(digest(key, name)):
                result.failures[name] = reason
                return
        batches = self.journal.batches(key)
        if batches:
            met = Duel(names, result.seed, rules=result.rules, start_card=result.start_card)
            for batch in batches:
                met.add(batch)
                if on_batch:
                    on_batch(names, batch)
            result.duels.append(met)
            result.resumed += 1
            return

        def played(batch: DuelBatch) -> None:
            batches.extend([batch] if self.journal.folder else [])
            if on_batch:
                on_batch(names, batch)

        try:
            result.duels.append(
                duel(
                    (names[0], agents[0]),
                    (names[1], agents[1]),
                    games=self.games,
                    seed=result.seed,
                    first_game=first_game,
                    workers=self.workers,
                    on_batch=played,
                    rules=result.rules,
                    start_card=result.start_card,
                )
            )
            self.journal.save(key, batches)
        except AgentError as error:
            result.failures[str(error.agent)] = str(error)
            self.journal.save(digest(key, error.agent), forfeit=str(error))
        for name, agent in zip(names, agents, strict=True):
            is_done = name in result.failures or len(self.players) > _MOST_RUNNING
            if is_done and isinstance(agent, OutsideBot):
                agent.close()


def _version(agent: Any) -> Any:
    """What tells an agent from an earlier one of its name: its files' hash, and its level."""
    inner = getattr(agent, "agent", agent)
    return [str(getattr(inner, name, "")) for name in ("code", "hash", "level")]
