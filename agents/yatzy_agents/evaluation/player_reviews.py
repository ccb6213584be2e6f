"""Sums up many recorded games for each player. It states figures, and accuses nobody."""

import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from yatzy_agents.evaluation.archives import Repeats, find_records
from yatzy_agents.evaluation.habits import habit_of
from yatzy_agents.evaluation.records import Record, Replay, read_record, with_names
from yatzy_agents.evaluation.reviews import GRADES
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.levels import nearest_level
from yatzy_agents.players.loading import win_estimator
from yatzy_agents.stats.intervals import GuardedMean, count_interval
from yatzy_env import action_masks
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike

CLOSE = 2.0  # points: a decision is not obvious if the second-best move is within this of the best
_AS_GOOD = dict(GRADES)["best"]
_HABITS, _MOST_KEYS = 3, 20
_AT_ONCE = 32  # records


class _Player:
    def __init__(self, optimum: float) -> None:
        self.lost, self.unfinished = GuardedMean(highest=optimum), 0
        self.habits: dict[str, float] = {}
        self.close = self.as_optimal = self.as_robot = 0

    def to_dict(self, rules: Rules) -> dict[str, Any]:
        games, mean = self.lost.count, self.lost.highest - self.lost.mean
        habits = Counter(self.habits).most_common(_HABITS)
        data = {
            "games": games,
            "unfinished": self.unfinished,
            "points_lost": self.lost.mean if games else None,
            "points_lost_ci95": list(self.lost.ci95) if games > 1 else None,
            "nearest_level": nearest_level(mean, rules) if games else None,
            "habits": [{"habit": name, "points_lost": lost / games} for name, lost in habits],
            "close_decisions": self.close,
        }
        for name, hits in (("optimal", self.as_optimal), ("robot", self.as_robot)):
            is_known = self.close and (rules == DEFAULT or name == "optimal")
            interval = list(count_interval(hits, self.close)) if is_known else None
            data[f"agreement_with_{name}"] = hits / self.close if is_known else None
            data[f"agreement_with_{name}_ci95"] = interval
        return data


class _Summary:
    def __init__(self, rules: RulesLike) -> None:
        self.rules: Any = None if rules is None else Rules.named(rules)
        self.players: dict[str, _Player] = {}
        self.records, self.skipped, self.ignored = 0, list[dict[str, str]](), set[str]()
        self._repeats = Repeats()

    def good_records(self, sources: Iterable[Any]) -> Iterator[tuple[Record, Replay]]:
        """All share the rules given, or else those of the first."""
        for source, data in find_records(sources):
            ignored: set[str] = set()
            known_as = data.get("id") if isinstance(data, Mapping) else None
            try:
                if isinstance(data, YatzyError):
                    raise data
                record, replay = read_record(with_names(data), "it", self.rules, ignored)
                if self._repeats.has(data, record):
                    raise YatzyError("it repeats an earlier record, with the same id")
            except YatzyError as error:
                where = source if known_as is None else f"{source} (id {shown(known_as)})"
                self.skipped.append({"source": where, "reason": str(error)})
                continue
            self.rules, self.records = record.rules, self.records + 1
            self.ignored |= ignored if len(self.ignored) < _MOST_KEYS else set()
            yield record, replay

    def add(self, games: list[tuple[Record, Replay]]) -> None:
        for record, replay in games:
            for name in record.players:
                if name not in self.players:
                    self.players[name] = _Player(solution(self.rules).expected_score)
                self.players[name].unfinished += not replay.finished or record.take_backs > 0
        if not (games := [game for game in games if game[1].finished and not game[0].take_backs]):
            return
        rows = np.array([position.to_row() for _, each in games for position in each.positions])
        values = solution(self.rules).action_values(rows)
        values[~action_masks(rows, self.rules)] = -np.inf  # a twin is no other move
        second, top = np.sort(values, 1)[:, -2:].T
        is_close, robots = top - second < CLOSE, np.full(len(rows), -1)
        if self.rules == DEFAULT:
            robots[is_close] = win_estimator().act(rows[is_close])
        decisions = zip(top[:, None] - values, is_close.tolist(), robots.tolist(), strict=True)
        for record, replay in games:
            self._add_game(record, replay, decisions)

    def _add_game(self, record: Record, replay: Replay, decisions: Iterator[Any]) -> None:
        players, lost = [self.players[name] for name in record.players], [0.0, 0.0]
        for step, position in zip(record.steps, replay.positions, strict=True):
            costs, is_close, robots = next(decisions)
            player, action = players[step.seat], step.move.to_action(step.dice, self.rules)
            lost[step.seat] += (cost := float(costs[action]))
            if cost >= _AS_GOOD:
                habit = habit_of(position, step.move, position.move(int(costs.argmin())))
                player.habits[habit] = player.habits.get(habit, 0) + cost
            if is_close:
                player.close += 1
                player.as_optimal += cost < _AS_GOOD
                player.as_robot += action == robots
        for player, points in zip(players, lost, strict=False):
            player.lost.add(np.array([points]))


def review_players(
    games: Any, rules: RulesLike = None, on_records: Callable[[int], object] = lambda count: None
) -> dict[str, Any]:
    """Figures for each player, from folders, files, JSON Lines, records or dicts.

    A bad record is listed under `skipped`. Only games finished without take-backs count.
    """
    is_one = isinstance(games, str | os.PathLike | Record | Mapping)
    summary = _Summary(rules)
    records = summary.good_records([games] if is_one else games)
    while batch := list(itertools.islice(records, _AT_ONCE)):
        summary.add(batch)
        on_records(len(batch))
    if not summary.records:
        first = summary.skipped[0] if summary.skipped else None
        why = f"{first['source']}: {first['reason']}" if first else "give .json or .jsonl files"
        raise YatzyError(f"found no game record to review; {why}")
    optimum = solution(summary.rules).expected_score
    players = [
        {"name": name} | player.to_dict(summary.rules) for name, player in summary.players.items()
    ]
    return {
        "records": summary.records,
        "rules": summary.rules.stored(),
        "optimum": optimum,
        "players": sorted(players, key=lambda player: (-player["games"], player["name"])),
        "skipped": summary.skipped,
        "ignored_keys": sorted(summary.ignored)[:_MOST_KEYS],
    }
