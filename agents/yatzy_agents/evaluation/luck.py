"""Measures the luck of the dice in two-player games.

A roll's luck is the estimated chance of winning after it, less the exact mean of that estimate
over all that could have been rolled. It averages zero however poor the estimate is, so a result
less its luck is an unbiased measure with far less noise.
"""

from typing import Protocol

import numpy as np

from yatzy_env import Games
from yatzy_env.rules.actions import masked_twins
from yatzy_env.rules.dice import REROLLS
from yatzy_env.rules.rows import BEFORE_ROLL, read_turns
from yatzy_env.rules.rule_set import ROLLS_LEFT

_TRUST = 0.25  # holds the scale of luck near 1 until a few deals say otherwise


class Estimator(Protocol):
    def win_chances(self, rows: np.ndarray) -> np.ndarray:
        """[n, actions], by a look-ahead, so that a keep's chance is the mean over its rolls."""


class Luck:
    """Sums the first seat's luck in each of a batch of games."""

    def __init__(self, estimator: Estimator, n: int) -> None:
        self._estimator = estimator
        self._before = np.zeros(n)  # the mover's chance before the roll that they now see
        self.first_seat = np.zeros(n)
        self.given_away = np.zeros((n, 2))  # by each seat's moves, of its chance of winning

    def note(self, games: Games, which: np.ndarray, actions: np.ndarray) -> None:
        """Count the rolls that these games show. Call it before the actions are played."""
        rows = games.rows(which)
        opening = rows[:, ROLLS_LEFT] == REROLLS
        unrolled = rows[opening]
        unrolled[:, ROLLS_LEFT] = BEFORE_ROLL
        # Two agents on one deal often meet the same position.
        distinct, index = _distinct(np.vstack([rows, unrolled]))
        estimates = self._estimator.win_chances(distinct).astype(np.float64)[index]
        chances = estimates[: len(rows)]
        self._before[which[opening]] = estimates[len(rows) :, 0]
        best = np.where(games.masks(which), chances, 0).max(1)
        luck = best - self._before[which]
        self.first_seat[which] += np.where(games.seat[which] == 0, luck, -luck)
        played = masked_twins(read_turns(rows, games.rules).roll, actions)
        self._before[which] = chances[np.arange(len(rows)), played]
        self.given_away[which, games.seat[which]] += best - self._before[which]


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys = rows.astype(np.int8).view(f"V{rows.shape[1]}").ravel()
    _, first, index = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first], index


def weighted(luck: np.ndarray, results: np.ndarray) -> np.ndarray:
    """Luck [deal, seat], scaled by how far it moves these two agents' results.

    The estimate assumes strong players. Where one agent nearly always wins, the dice decide
    little, and subtracting all their luck would add noise. Each half of the deals takes its scale
    from the other half, so the scale is independent of the luck, which still averages zero.
    """
    scaled = luck.copy()
    for own, other in ((0, 1), (1, 0)):
        x, y = luck[other::2].mean(1), results[other::2].mean(1)
        if len(x):
            x = x - x.mean()
            scaled[own::2] *= np.clip((x @ y + _TRUST) / (x @ x + _TRUST), 0, 1)
    return scaled
