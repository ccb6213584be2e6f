"""Sums up many recorded games for each player. It states figures, and accuses nobody."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from yatzy_agents.coaching import skill
from yatzy_agents.coaching.archives import Repeats, find_records
from yatzy_agents.coaching.dice_checks import DiceCheck, evidence_of
from yatzy_agents.coaching.grades import GRADES
from yatzy_agents.coaching.mistakes import habit_of
from yatzy_agents.evaluation.records import Record, Replay, read_record, with_names
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.loading import win_estimator
from yatzy_agents.players.strengths import nearest_level
from yatzy_agents.progress import counting
from yatzy_agents.results import DictResult, first_few
from yatzy_agents.stats.intervals import GuardedMean, count_interval
from yatzy_env import Move, Position, action_masks
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike

CLOSE = 2.0  # points: a decision is not obvious if the second-best move is within this of the best
_AS_GOOD = dict(GRADES)["best"]
_HABITS, _MOST_KEYS = 3, 20
MOST_SKIPPED = 1000  # that are listed; all are counted
_AT_ONCE = 32  # records


class _Player:
    def __init__(self, optimum: float) -> None:
        self.lost = GuardedMean(highest=optimum)
        self.unfinished = self.hinted = 0  # games that are left out
        self.habits: dict[str, float] = {}
        self.close = self.as_optimal = self.as_robot = 0
        self.dice = DiceCheck()

    def add_choice(
        self, position: Position, move: Move, costs: np.ndarray, is_close: bool, robots: int
    ) -> float:
        """`costs` are of every action, and `robots` is the robot's. Returns the move's cost."""
        action = move.to_action(position.dice, position.rules)
        if (cost := float(costs[action])) >= _AS_GOOD:
            habit = habit_of(position, move, position.move(int(costs.argmin())))
            self.habits[habit] = self.habits.get(habit, 0) + cost
        if is_close:
            self.close += 1
            self.as_optimal += cost < _AS_GOOD
            self.as_robot += action == robots
        return cost

    def to_dict(self, rules: Rules, dice_checks: int) -> dict[str, Any]:
        games, mean = self.lost.count, self.lost.highest - self.lost.mean
        habits, luck = Counter(self.habits).most_common(_HABITS), self.dice.luck
        data = {
            "games": games,
            "unfinished": self.unfinished,
            "hinted": self.hinted,
            "points_lost": self.lost.mean if games else None,
            "points_lost_ci95": list(self.lost.ci95) if games > 1 else None,
            "nearest_level": nearest_level(mean, rules) if games else None,
            "habits": [{"habit": name, "points_lost": lost / games} for name, lost in habits],
            "close_decisions": self.close,
            "luck": luck.mean if luck.count else None,
            "luck_ci95": list(luck.ci95) if luck.count > 1 else None,
            "dice": self.dice.to_dict(dice_checks),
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
        self.skipped_count, self.dice, self._repeats = 0, DiceCheck(), Repeats()

    def good_records(self, sources: Any) -> Iterator[tuple[Record, Replay]]:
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
                if len(self.skipped) < MOST_SKIPPED:
                    self.skipped.append({"source": where, "reason": str(error)})
                self.skipped_count += 1
                continue
            self.rules, self.records = record.rules, self.records + 1
            self.ignored |= ignored if len(self.ignored) < _MOST_KEYS else set()
            yield record, replay

    def add(self, games: list[tuple[Record, Replay]]) -> None:
        counted = []
        for record, replay in games:
            for seat, name in enumerate(record.players):
                if name not in self.players:
                    self.players[name] = _Player(solution(self.rules).expected_score)
                if skill.shows_skill(record, replay, seat):
                    counted.append((record, replay, seat, skill.own_choices(record, seat)))
                elif skill.is_whole(record, replay):
                    self.players[name].hinted += 1
                else:
                    self.players[name].unfinished += 1
            self._add_dice(record, replay)
        if not counted:
            return
        rows = np.array([each.positions[i].to_row() for _, each, _, own in counted for i in own])
        values = solution(self.rules).action_values(rows)
        values[~action_masks(rows, self.rules)] = -np.inf  # a twin is no other move
        second, top = np.sort(values, 1)[:, -2:].T
        is_close, robots = top - second < CLOSE, np.full(len(rows), -1)
        if self.rules == DEFAULT:
            robots[is_close] = win_estimator().act(rows[is_close])
        decisions = zip(top[:, None] - values, is_close.tolist(), robots.tolist(), strict=True)
        for record, replay, seat, own in counted:
            player, costs = self.players[record.players[seat]], {}
            for index, move in own.items():
                costs[index] = player.add_choice(replay.positions[index], move, *next(decisions))
            player.lost.add(np.array([skill.charged(record, seat, costs)]))

    def _add_dice(self, record: Record, replay: Replay) -> None:
        """A take-back hides rolls. Unfinished games count, since players give up on bad dice."""
        for seat in sorted({step.seat for step in record.steps if not record.take_backs}):
            card = evidence_of(record, replay.positions, seat)
            self.players[record.players[seat]].dice.add(card)
            self.dice.add(card)


class PlayersReview(DictResult):
    """Each player's figures, as `yatzy review --json` prints them for many games."""

    kind = "players"

    def __repr__(self) -> str:
        names = first_few([player["name"] for player in self["players"]])
        return f"<PlayersReview of {names}: {self['records']:,} records>"


def review_players(
    games: Any, rules: RulesLike = None, on_records: Callable[[int], object] = lambda count: None
) -> PlayersReview:
    """Figures for each player, from folders, files, JSON Lines, records or dicts.

    A bad record is listed under `skipped`. Only a player's own choices count, and only in games
    that were finished without take-backs or many hints. Each player also gets their luck, and a
    test of whether their dice were fair.
    """
    summary = _Summary(rules)
    records = summary.good_records(games)
    with counting("reviewing") as count:
        while batch := list(itertools.islice(records, _AT_ONCE)):
            summary.add(batch)
            on_records(len(batch))
            count(len(batch))
    if not summary.records:
        first = summary.skipped[0] if summary.skipped else None
        why = f"{first['source']}: {first['reason']}" if first else "give .json or .jsonl files"
        raise YatzyError(f"found no game record to review; {why}")
    optimum = solution(summary.rules).expected_score
    checks = len(summary.players) + 1  # each player's dice, and all the dice
    players: list[dict[str, Any]] = [
        {"name": name} | player.to_dict(summary.rules, checks)
        for name, player in summary.players.items()
    ]
    data = {
        "records": summary.records,
        "rules": summary.rules.stored(),
        "optimum": optimum,
        "players": sorted(players, key=lambda player: (-player["games"], player["name"])),
        "dice": summary.dice.to_dict(checks),
        "skipped": summary.skipped,
        "skipped_count": summary.skipped_count,
        "ignored_keys": sorted(summary.ignored)[:_MOST_KEYS],
    }
    return PlayersReview(data)
