"""Round-robin tournaments, rated in Elo."""

import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.bots.limits import Limits
from yatzy_agents.bots.logs import BotLogs
from yatzy_agents.bots.seeds import drawn_seed
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import Duel, DuelBatch
from yatzy_agents.evaluation.entries import (
    Entries,
    Lineup,
    is_named,
    is_users_bot,
)
from yatzy_agents.evaluation.journals import DuelJournal
from yatzy_agents.evaluation.move_logs import CostlyGame, check_recordable, costlier, recorded
from yatzy_agents.evaluation.old_journals import old_seed
from yatzy_agents.evaluation.round_robin import Meeting, RoundRobin
from yatzy_agents.evaluation.workers import Workers, using
from yatzy_agents.players.folders import is_class, with_classes
from yatzy_agents.players.loading import Player, distinct_names, source_of
from yatzy_agents.progress import PLAYING, counting
from yatzy_agents.results import PlottedResult, first_few
from yatzy_agents.stats.ratings import groups, rate
from yatzy_env import Card
from yatzy_env.errors import YatzyError, for_caller, shown, suggestion
from yatzy_env.rules import DEFAULT, Rules, RulesLike

MOST_AGENTS = 64
CLASS_SECONDS = 1.0  # a move, in a tournament with a folder


@dataclass
class Tournament(PlottedResult):
    """A tournament's duels and forfeits, from which its ratings follow."""

    kind = "tournament"
    seed: int
    duels: list[Duel] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # by agent
    rules: Rules = DEFAULT
    start_card: Card | None = None
    agents: list[str] = field(default_factory=list)
    limits: Limits = field(default_factory=Limits)
    resumed: int = 0  # duels that came whole from a journal
    changed: int = 0  # duels of the journal that were played again, as their agents had changed
    games_reused: int = 0  # also of duels that got more games
    anchor: str | None = None  # the agent whose rating is 0
    logs: dict[str, Path] = field(default_factory=dict)  # of the bots that wrote anything
    costliest_game: CostlyGame | None = None  # of any agent, or of a gauntlet's

    def __repr__(self) -> str:
        places = [f"{each['agent']} {each['elo']:+.0f}" for each in self.ratings()]
        forfeits = f"; forfeited: {first_few(list(self.failures))}" * bool(self.failures)
        return f"<Tournament, in Elo: {first_few(places) or 'no ratings'}{forfeits}>"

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
        shares, ends, games = (
            np.array([each[key] for each in met]) for key in ("win_share", "ci95", "games")
        )
        anchor = names.index(self.anchor) if self.anchor in names else None
        elo, intervals = rate(pairs, shares, ends, games, anchor)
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
        failed, ratings = sorted(self.failures.items()), self.ratings()
        is_anchored = any(each["agent"] == self.anchor for each in ratings)
        return {
            "seed": self.seed,
            "rules": self.rules.stored(),
            **deals.start_facts(self.start_card),
            "agents": self.agents or list(table),
            "games": sum(duel.games for duel in self.duels),
            "duels_played": len(self.duels) - self.resumed,
            "duels_reused": self.resumed,
            "games_reused": self.games_reused,
            "ratings": ratings,
            **({"anchor": self.anchor if is_anchored else None} if self.anchor else {}),
            "cross_table": table,
            "failures": self.failures,
            "forfeits": [{"name": name, "reason": reason} for name, reason in failed],
            **(timed if self.limits.is_timed else {}),
        }


def tournament(
    agents: Sequence[Any] | Mapping[str, Any],
    games: int = 1000,
    seed: int | None = None,
    *,
    first_game: int = deals.EVALUATION,
    gauntlet: str | None = None,
    anchor: str | None = None,
    recorded_games: int = 0,
    workers: Workers | int | None = None,
    on_batch: Callable[[list[str], DuelBatch], object] | None = None,
    rules: RulesLike = None,
    start_card: object = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    journal: Path | str | None = None,
    fresh: bool = False,
    logs: Path | str | None = None,
) -> Tournament:
    """Play `games` games between every two agents, or between a `gauntlet` agent and each other.

    A mapping gives the agents their names. A duel's deals depend only on the seed and its two
    agents' names. The ratings average 0, or else the `anchor` has 0. Each duel's first
    `recorded_games` are its `records`, or with an `on_batch` they come in the batches that it gets.

    A folder stands for all its bots. Each bot from a file plays in a process of its own, within
    `time_limit` seconds a move and `memory_limit` megabytes. One that fails forfeits, and the
    others go on. Its standard error goes to a file in `logs`, or else in the journal, if either is
    given. With no `seed`, one is drawn if a folder or a user's bot plays.

    The folder `journal` keeps the first seed that it draws, and the finished duels. A game there is
    not played again if its agents still play as they did. `fresh` plays all on a new seed.
    """
    agents = list(agents.items()) if isinstance(agents, Mapping) else agents
    given = [agents] if is_named(agents) and not isinstance(agents, tuple) else list(agents)
    listed, has_class = with_classes(given), any(map(is_class, given))
    if not 2 <= len(listed) <= MOST_AGENTS:
        cure = for_caller(", in one list or dict", "")
        raise YatzyError(f"a tournament takes 2 to {MOST_AGENTS} agents{cure}, not {len(listed)}")
    deals.check_games(games, 3)
    check_recordable(recorded_games, start_card)
    limits = Limits(CLASS_SECONDS if time_limit is None and has_class else time_limit, memory_limit)
    names, kept = distinct_names(listed), DuelJournal(journal)
    for flag, name in (("gauntlet", gauntlet), ("anchor", anchor)):
        if name is not None and name not in names:
            raise YatzyError(f"the {flag} {shown(name)} is no entrant: {suggestion(name, names)}")
    asked = first_game, None if rules is None else Rules.named(rules).stored(), repr(start_card)
    known = next((facts.get("seed") for _, facts in kept.seeds()), None)
    known = known or old_seed(kept, listed, games, asked, astuple(limits))
    drawn = known if seed is None else None
    if seed is None and (fresh if known else has_class or any(map(is_users_bot, listed))):
        drawn = drawn_seed()
    result = Tournament(seed or drawn or 0, agents=names, limits=limits, anchor=anchor)
    bot_logs = BotLogs(logs or Path(journal or "", "logs")) if logs or journal else None
    if bot_logs and has_class:  # or else each of its bots would forfeit if that fails
        bot_logs.check()
    with (
        using(workers) as pool,
        Entries(result.seed, limits, True, not pool.is_here, bot_logs) as entries,
    ):
        in_class = [not any(each is own for own in given) for each in listed]
        players = _enter(result, entries, list(map(source_of, listed)), in_class, rules)
        result.start_card = deals.checked_start(start_card, result.rules)
        if drawn and drawn != known:
            kept.save_seed(drawn)
        everyone = Lineup(players, result.rules, result.seed, result.start_card)
        rounds = RoundRobin(everyone, games, first_game, limits, pool, kept, result.failures)
        pairs = [
            two for two in itertools.combinations(everyone.names, 2) if gauntlet in (None, *two)
        ]
        rounds.forget(pairs if fresh else [])
        meetings = rounds.stored(pairs, any_seed=bool(drawn))
        with counting(PLAYING, (games + games % 2) * len(pairs)) as count:
            _meet(result, everyone, rounds, meetings, gauntlet, recorded_games, on_batch, count)
    if bot_logs:
        bot_logs.drop_empty()
        result.logs = bot_logs.paths
        for name in result.failures.keys() & result.logs.keys():
            result.failures[name] += f" (its standard error is in {result.logs[name]})"
    return result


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
    result: Tournament,
    everyone: Lineup,
    rounds: RoundRobin,
    meetings: list[Meeting],
    gauntlet: str | None,
    recorded_games: int,
    on_batch: Callable[..., Any] | None,
    count: Callable[[int], object],
) -> None:
    """Finish the duels, and add each to the result from its first-listed agent's side."""
    duels, costliest = dict[tuple[str, ...], Duel](), dict[tuple[str, ...], CostlyGame | None]()

    def add(meeting: Meeting, batch: DuelBatch) -> None:
        key, players = meeting.names, [x for x in everyone.players if x[0] in meeting.names]
        pair = replace(everyone, players=players, seed=meeting.seed)
        batch = batch if tuple(pair.names) == key else batch.from_other_side()
        duels.setdefault(key, Duel.of(pair)).add(batch)
        watched = (place for place, name in enumerate(pair.names) if gauntlet in (None, name))
        costliest[key] = costlier(costliest.get(key), *(batch.costliest(pair, x) for x in watched))
        batch = batch.with_records(pair, recorded(batch.numbers, meeting.first, recorded_games, 2))
        if on_batch:
            on_batch(pair.names, batch)
        else:
            duels[key].records += batch.records
        count(2 * len(batch.numbers))

    for meeting, stored_deals in rounds.finish(meetings, add):
        result.duels.append(duels[meeting.names])
        result.resumed += 2 * stored_deals == result.duels[-1].games
        result.games_reused += 2 * stored_deals
        result.changed += meeting.is_changed
        result.costliest_game = costlier(result.costliest_game, costliest[meeting.names])
