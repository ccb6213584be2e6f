"""Sums up how people fare against each strength of the robot."""

from typing import Any

import numpy as np

from yatzy_agents.coaching import skill
from yatzy_agents.coaching.archives import Archive, Played
from yatzy_agents.coaching.tallies import Outcomes, Span, band_of, estimated
from yatzy_agents.evaluation.records import Record, Replay, outcome_for
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.strengths import LEVELS, Level
from yatzy_agents.results import DictResult, PlottedResult, first_few
from yatzy_agents.stats.intervals import GuardedMean
from yatzy_env.rules import Rules

#: The rows of games that have no strength. Only in the first does one side stand for the people.
UNKNOWN, ROOM, SOLO = OTHERS = ("unknown", "room", "solo")


class StrengthsReview(DictResult, PlottedResult):
    """The figures at each strength, as `yatzy review --by strength --json` prints them."""

    kind = "strengths"

    def __repr__(self) -> str:
        names = first_few([row["strength"] for row in self["strengths"]])
        return f"<StrengthsReview of {names}: {self['records']:,} records>"


def _group_of(record: Record) -> Level:
    if record.strength is not None:
        return band_of(record.strength)
    return ROOM if record.room else UNKNOWN if len(record.players) == 2 else SOLO


def _place(group: Level) -> tuple[int, float]:
    """Levels come first, then bands, and then the others."""
    if not isinstance(group, str):
        return 1, group
    return (0, LEVELS.index(group)) if group in LEVELS else (2, OTHERS.index(group))


class _Row:
    def __init__(self, group: Level, rules: Rules) -> None:
        self.group, self.rules, self.span = group, rules, Span()
        self.has_sides = group not in (ROOM, SOLO)
        self.outcomes, self.unhelped = Outcomes(), Outcomes()
        self.counts = dict.fromkeys(
            ("games", "finished", "resigned", "abandoned", "cancelled", "unfinished", "helped"), 0
        )
        self.lost = GuardedMean(highest=solution(rules).expected_score)

    def add(self, record: Record, replay: Replay) -> list[int]:
        """Returns the seats of its people."""
        self.span.add(record.strength or self.group)
        seats = [1 - record.robots_seat] if self.has_sides else list(range(len(record.players)))
        advised = (record.steps[number - 1].seat for number in record.advised)
        is_helped = bool(record.take_backs) or any(seat in seats for seat in advised)
        self.counts["games"] += 1
        self.counts[record.ending or ("finished" if replay.finished else "unfinished")] += 1
        self.counts["helped"] += is_helped
        if self.has_sides and (result := outcome_for(record, replay, seats[0])) is not None:
            self.outcomes[result] += 1
            self.unhelped[result] += not is_helped
        return seats

    def to_dict(self) -> dict[str, Any]:
        at_worst = Outcomes(self.outcomes)
        at_worst[-1] += self.counts["unfinished"]
        wins = {
            **self.outcomes.to_dict(),
            **self.unhelped.share("unhelped_win_share"),
            **at_worst.share("worst_win_share"),
        }
        lowest, highest = [None] * 2 if isinstance(self.group, str) else self.span.ends
        return {
            "strength": str(self.span),
            "rules": self.rules.stored(),
            "lowest": lowest,
            "highest": highest,
            **self.counts,
            **(wins if self.has_sides else dict.fromkeys(wins)),
            "cards_measured": self.lost.count,
            **estimated("points_lost", self.lost),
        }


class ByStrength:
    def __init__(self) -> None:
        self._rows: dict[Rules, dict[Level, _Row]] = {}

    def add(self, rules: Rules, games: list[Played]) -> None:
        rows, measured = self._rows.setdefault(rules, {}), []
        for record, replay in games:
            if (group := _group_of(record)) not in rows:
                rows[group] = _Row(group, rules)
            for seat in rows[group].add(record, replay):
                if skill.shows_skill(record, replay, seat):
                    measured.append((record, replay, seat))
        for (record, _, _), lost in zip(measured, skill.points_lost_in(measured), strict=True):
            rows[_group_of(record)].lost.add(np.array([lost]))

    def result(self, archive: Archive) -> StrengthsReview:
        rows = [own[group] for own in self._rows.values() for group in sorted(own, key=_place)]
        return StrengthsReview(archive.around({"strengths": [row.to_dict() for row in rows]}))
