"""Sums up many recorded games for each player. It states figures, and accuses nobody."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from yatzy_agents.coaching import skill
from yatzy_agents.coaching.archives import Archive, Played
from yatzy_agents.coaching.by_strength import ByStrength, StrengthsReview
from yatzy_agents.coaching.dice_checks import DiceCheck, evidence_of
from yatzy_agents.coaching.grades import GRADES
from yatzy_agents.coaching.mistakes import habit_of
from yatzy_agents.coaching.tallies import Outcomes, Span, band_of, estimated
from yatzy_agents.evaluation.records import Record, Replay, outcome_for
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.loading import win_estimator
from yatzy_agents.players.strengths import LEVELS, Level, nearest_level, split_level
from yatzy_agents.progress import counting
from yatzy_agents.results import DictResult, first_few
from yatzy_agents.stats.intervals import GuardedMean, count_interval
from yatzy_env import Move, Position, action_masks
from yatzy_env.errors import argument, one_of
from yatzy_env.rules import DEFAULT, Rules, RulesLike

CLOSE = 2.0  # points: a decision is not obvious if the second-best move is within this of the best
_AS_GOOD = dict(GRADES)["best"]
_HABITS = 3


class _Player:
    def __init__(self, name: str, rules: Rules) -> None:
        self.name, self.span = name, Span()  # a robot's strengths
        self.lost, self.outcomes = GuardedMean(highest=solution(rules).expected_score), Outcomes()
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
        habits = Counter(self.habits).most_common(_HABITS)
        data = {
            "name": f"{self.name}@{self.span}" if self.span.ends else self.name,
            "rules": rules.stored(),
            "strength": str(self.span) or None,
            "games": games,
            "unfinished": self.unfinished,
            "hinted": self.hinted,
            **self.outcomes.to_dict(),
            **estimated("points_lost", self.lost),
            "nearest_level": nearest_level(mean, rules) if games else None,
            "habits": [{"habit": name, "points_lost": lost / games} for name, lost in habits],
            "close_decisions": self.close,
            **estimated("luck", self.dice.luck),
            "dice": self.dice.to_dict(dice_checks),
        }
        for name, hits in (("optimal", self.as_optimal), ("robot", self.as_robot)):
            is_known = self.close and (rules == DEFAULT or name == "optimal")
            interval = list(count_interval(hits, self.close)) if is_known else None
            data[f"agreement_with_{name}"] = hits / self.close if is_known else None
            data[f"agreement_with_{name}_ci95"] = interval
        return data


class PlayersReview(DictResult):
    """Each player's figures, as `yatzy review --json` prints them for many games."""

    kind = "players"

    def __repr__(self) -> str:
        names = first_few([player["name"] for player in self["players"]])
        return f"<PlayersReview of {names}: {self['records']:,} records>"


class _ByPlayer:
    def __init__(self) -> None:
        self._players: dict[Rules, dict[tuple[str, Level | None], _Player]] = {}
        self._dice = DiceCheck()

    def _player(self, record: Record, seat: int) -> _Player:
        """A robot is another player at each level, and in each band of strengths."""
        name, strength = record.players[seat], record.strength
        band = band_of(strength) if strength and seat == record.robots_seat else None
        if band is not None:  # its name may repeat its strength
            name = "robot" if name in LEVELS else split_level(name)[0]
        players = self._players[record.rules]
        if (name, band) not in players:
            players[name, band] = _Player(name, record.rules)
        if strength and band is not None:
            players[name, band].span.add(strength)
        return players[name, band]

    def add(self, rules: Rules, games: list[Played]) -> None:
        self._players.setdefault(rules, {})
        counted = []
        for record, replay in games:
            for seat in range(len(record.players)):
                player = self._player(record, seat)
                if (result := outcome_for(record, replay, seat)) is not None:
                    player.outcomes[result] += 1
                if skill.shows_skill(record, replay, seat):
                    counted.append((record, replay, seat, skill.own_choices(record, seat)))
                elif skill.is_whole(record, replay):
                    player.hinted += 1
                else:
                    player.unfinished += 1
            self._add_dice(record, replay)
        if not counted:
            return
        rows = np.array([each.positions[i].to_row() for _, each, _, own in counted for i in own])
        values = solution(rules).action_values(rows)
        values[~action_masks(rows, rules)] = -np.inf  # a twin is no other move
        second, top = np.sort(values, 1)[:, -2:].T
        is_close, robots = top - second < CLOSE, np.full(len(rows), -1)
        if rules == DEFAULT:
            robots[is_close] = win_estimator().act(rows[is_close])
        decisions = zip(top[:, None] - values, is_close.tolist(), robots.tolist(), strict=True)
        for record, replay, seat, own in counted:
            player, costs = self._player(record, seat), {}
            for index, move in own.items():
                costs[index] = player.add_choice(replay.positions[index], move, *next(decisions))
            player.lost.add(np.array([skill.charged(record, seat, costs)]))

    def _add_dice(self, record: Record, replay: Replay) -> None:
        """A take-back hides rolls. Unfinished games count, since players give up on bad dice."""
        for seat in sorted({step.seat for step in record.steps if not record.take_backs}):
            card = evidence_of(record, replay.positions, seat)
            self._player(record, seat).dice.add(card)
            self._dice.add(card)

    def result(self, archive: Archive) -> PlayersReview:
        checks = sum(map(len, self._players.values())) + 1  # each player's dice, and all the dice
        players = []
        for rules, own in self._players.items():
            rows = [player.to_dict(rules, checks) for player in own.values()]
            players += sorted(rows, key=lambda row: (-row["games"], row["name"]))
        figures = {"players": players, "dice": self._dice.to_dict(checks)}
        return PlayersReview(archive.around(figures))


def review_players(
    games: Any,
    rules: RulesLike = None,
    on_records: Callable[[int], object] = lambda count: None,
    *,
    by: str = "player",
) -> PlayersReview | StrengthsReview:
    """Figures for each player, from folders, files, JSON Lines, records or dicts.

    A bad record is listed under `skipped`. Only a player's own choices count, and only in games
    that were finished without take-backs or many hints. Each player also gets their wins, their
    luck, and a test of whether their dice were fair.

    With by="strength", it gives people's games, wins and points lost against each strength of the
    robot. Each rule set has rows of its own, unless `rules` chooses one.
    """
    one_of(argument("by"), by, ("player", "strength"))
    archive = Archive(games, rules)
    summary = _ByPlayer() if by == "player" else ByStrength()
    with counting("reviewing") as count:
        for shared, batch in archive.batches():
            summary.add(shared, batch)
            on_records(len(batch))
            count(len(batch))
    return summary.result(archive)
