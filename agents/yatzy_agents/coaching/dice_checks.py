"""Whether a player's dice fell as fair dice do."""

import functools
import hashlib
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from yatzy_agents.evaluation.records import Record
from yatzy_agents.exact import lookahead
from yatzy_agents.exact.solver import solution
from yatzy_agents.exact.states import state_of
from yatzy_agents.stats import fairness
from yatzy_agents.stats.intervals import Mean
from yatzy_env import Position
from yatzy_env.rules.dice import (
    FIRST_ROLL,
    KEEP_COUNTS,
    KEEP_INDEX,
    N_FACES,
    ROLL_CHANCES,
    ROLL_INDEX,
)

FALSE_ALARMS = 0.01  # the most that a review of fair dice flags anyone
_TELLING_TURNS = 6  # so many first rolls do not recur by chance
_LUCK_UNIT = 20  # points; the tilts then suit a bias of a few points a game, or of hundreds


@functools.cache
def _pattern_ratios() -> np.ndarray:
    """[keep, roll, alternative]: for dice that make too many or too few sets, or runs. Such dice
    may still show each face equally often."""
    counts = KEEP_COUNTS[FIRST_ROLL:]
    shown = ["".join("x" if count else " " for count in roll) for roll in counts]
    longest_run = np.array([max(map(len, faces.split())) for faces in shown])
    patterns = (counts.max(1), longest_run)
    return np.dstack([fairness.tilt_ratios(ROLL_CHANCES[:FIRST_ROLL], each) for each in patterns])


class Evidence(NamedTuple):
    """What the rolls of one card show."""

    faces: np.ndarray  # how often each was thrown, not kept
    luck: float  # in points
    ratios: dict[str, np.ndarray]  # the summed `tilt_ratios` of each test
    deal: bytes | None


def evidence_of(record: Record, positions: Sequence[Position], seat: int) -> Evidence:
    """`positions` are those of the record's steps."""
    own = [pair for pair in zip(record.steps, positions, strict=True) if pair[0].seat == seat]
    keeps = [0, *(KEEP_INDEX[step.move.keep or ()] for step, _ in own[:-1])]
    rolls, each = np.array([ROLL_INDEX[at.dice] for _, at in own]), np.arange(len(own))
    rules, chances = record.rules, ROLL_CHANCES[keeps]
    states = np.array([state_of(rules, at.card) for _, at in own])
    outcomes = lookahead.outcome_values(solution(rules).values, states, rules)
    worths = lookahead.roll_values(outcomes, rules)[each, [at.rolls_left for _, at in own]]
    lucks = (worths - (chances * worths).sum(1, keepdims=True)) * (chances > 0)  # [step, roll]
    ratios = {
        "patterns": _pattern_ratios()[keeps, rolls].sum(0),
        "luck": fairness.tilt_ratios(chances, lucks / _LUCK_UNIT)[each, rolls].sum(0),
    }
    faces = (KEEP_COUNTS[FIRST_ROLL + rolls] - KEEP_COUNTS[keeps]).sum(0)
    return Evidence(faces, lucks[each, rolls].sum(), ratios, _deal_of(record, seat))


def _deal_of(record: Record, seat: int) -> bytes | None:
    """The same for two cards that were dealt the same dice, however they were played."""
    own = [step for step in record.steps if step.seat == seat]
    firsts = [own[0], *(step for before, step in itertools.pairwise(own) if before.move.score)]
    if len(firsts) < _TELLING_TURNS:
        return None
    return hashlib.sha256(bytes(die for step in firsts for die in step.dice)).digest()[:8]


class DiceCheck:
    def __init__(self) -> None:
        self.faces, self.luck = np.zeros(N_FACES, np.int64), Mean()
        self._ratios: dict[str, np.ndarray] = {}
        self._deals, self._repeats = set[bytes](), 0

    def add(self, card: Evidence) -> None:
        """A deal counts once. A duel plays each twice, which would double every chance excess."""
        if card.deal in self._deals:
            self._repeats += 1
            return
        self._deals.update([card.deal] if card.deal else [])
        self.faces += card.faces
        self.luck.add(np.array([card.luck]))
        self._ratios = {name: new + self._ratios.get(name, 0) for name, new in card.ratios.items()}

    def to_dict(self, tests: int) -> dict[str, Any]:
        """`tests` is how many such checks the review makes."""
        logs = {name: fairness.log_mean(ratios) for name, ratios in self._ratios.items()}
        logs["faces"] = fairness.against_uniform(self.faces.tolist())
        p_value = fairness.p_value(fairness.log_mean([*logs.values()]), tests)
        is_flagged = p_value < FALSE_ALARMS
        return {
            "faces": self.faces.tolist(),
            "p_value": p_value,
            "flagged": is_flagged,
            "flagged_for": max(logs, key=logs.__getitem__) if is_flagged else None,
            "repeated_deals": self._repeats,
        }
