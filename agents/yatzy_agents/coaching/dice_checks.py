"""Whether a player's dice fell as fair dice do."""

import functools
import hashlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from yatzy_agents.evaluation.records import Record
from yatzy_agents.stats import fairness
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


@functools.cache
def _pattern_ratios() -> np.ndarray:
    """[keep, roll, alternative]: for dice that make too many or too few sets, or runs. Such dice
    may still show each face equally often."""
    counts = KEEP_COUNTS[FIRST_ROLL:]
    shown = ["".join("x" if count else " " for count in roll) for roll in counts]
    longest_run = np.array([max(map(len, faces.split())) for faces in shown])
    patterns = (counts.max(1), longest_run)
    return np.dstack([fairness.tilt_ratios(ROLL_CHANCES[:FIRST_ROLL], each) for each in patterns])


def rolls_of(record: Record, seat: int) -> tuple[list[int], list[int]]:
    """What a player kept before each of their rolls, and the roll that followed."""
    own = [step for step in record.steps if step.seat == seat]
    keeps = [0, *(KEEP_INDEX[step.move.keep or ()] for step in own)][: len(own)]
    return keeps, [ROLL_INDEX[tuple(sorted(step.dice))] for step in own]


def deal_of(record: Record, seat: int) -> bytes | None:
    """The same for two cards that were dealt the same dice, however they were played."""
    own = [step for step in record.steps if step.seat == seat]
    firsts = [own[0], *(step for before, step in itertools.pairwise(own) if before.move.score)]
    if len(firsts) < _TELLING_TURNS:
        return None
    return hashlib.sha256(bytes(die for step in firsts for die in step.dice)).digest()[:8]


class DiceCheck:
    def __init__(self) -> None:
        self.faces = np.zeros(N_FACES, np.int64)  # of the dice that were thrown, not kept
        self._patterns = np.zeros(_pattern_ratios().shape[2])
        self._deals, self._repeats = set[bytes](), 0

    def add(self, keeps: Sequence[int], rolls: Sequence[int], deal: bytes | None = None) -> None:
        """A `deal` counts once. A duel plays each twice, which would double every chance excess."""
        if deal in self._deals:
            self._repeats += 1
            return
        self._deals.update([deal] if deal else [])
        kept, rolled = np.array(keeps, np.int64), np.array(rolls, np.int64)
        self.faces += (KEEP_COUNTS[FIRST_ROLL + rolled] - KEEP_COUNTS[kept]).sum(0)
        self._patterns += _pattern_ratios()[kept, rolled].sum(0)

    def to_dict(self, tests: int) -> dict[str, Any]:
        """`tests` is how many such checks the review makes."""
        logs = fairness.against_uniform(self.faces.tolist()), fairness.log_mean(self._patterns)
        p_value = fairness.p_value(fairness.log_mean(logs), tests)
        is_flagged = p_value < FALSE_ALARMS
        return {
            "faces": self.faces.tolist(),
            "p_value": p_value,
            "flagged": is_flagged,
            "flagged_for": ("faces" if logs[0] > logs[1] else "patterns") if is_flagged else None,
            "repeated_deals": self._repeats,
        }
