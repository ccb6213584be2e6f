"""Whether a player's dice fell as fair dice do."""

import functools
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


class DiceCheck:
    """Its size does not grow with the rolls."""

    def __init__(self) -> None:
        self.faces = np.zeros(N_FACES, np.int64)  # of the dice that were thrown, not kept
        self._patterns = np.zeros(_pattern_ratios().shape[2])

    def add(self, keeps: Sequence[int], rolls: Sequence[int]) -> None:
        kept, rolled = np.array(keeps, np.int64), np.array(rolls, np.int64)
        self.faces += (KEEP_COUNTS[FIRST_ROLL + rolled] - KEEP_COUNTS[kept]).sum(0)
        self._patterns += _pattern_ratios()[kept, rolled].sum(0)

    def to_dict(self, tests: int) -> dict[str, Any]:
        """`tests` is how many such checks the review makes."""
        logs = fairness.against_uniform(self.faces.tolist()), fairness.log_mean(self._patterns)
        p_value = fairness.p_value(fairness.log_mean(logs), tests)
        return {"faces": self.faces.tolist(), "p_value": p_value, "flagged": p_value < FALSE_ALARMS}
