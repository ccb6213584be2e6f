"""Solo states between turns, and the outcomes that lead from one to the next.

A state is `(armed * 8192 + filled) * 64 + upper`. An outcome is a way to end a turn: a box, its
points, and the face if the dice are five alike. All 252 rolls in 13 boxes make 187 of them.
"""

import functools
from typing import Any

import numpy as np

from yatzy_env import rules
from yatzy_env.compiled import kernel
from yatzy_env.dice import N_DICE, N_ROLLS
from yatzy_env.rules import ALL_BOXES, LEGAL_BOXES, N_BOXES, N_UPPER, UPPER_BOXES, UPPER_GOAL, YATZY

N_UPPERS = UPPER_GOAL + 1
N_FILLED = ALL_BOXES + 1
N_STATES = 2 * N_FILLED * N_UPPERS
START = 0

_KINDS = [
    (int(rules.ALIKE_FACE[roll]), box, *map(int, rules.POINTS[:, roll, box]))
    for roll in range(N_ROLLS)
    for box in range(N_BOXES)
]
_DISTINCT, _INDEX = np.unique(_KINDS, axis=0, return_inverse=True)
N_OUTCOMES = len(_DISTINCT)
#: [roll, box]
OUTCOME = _INDEX.reshape(N_ROLLS, N_BOXES)
#: [outcome]
OUTCOME_FACE, OUTCOME_BOX = np.ascontiguousarray(_DISTINCT[:, :2].T, np.uint8)
#: [joker, outcome]
OUTCOME_POINTS = np.ascontiguousarray(_DISTINCT[:, 2:].T, np.uint8)
#: [outcome]: what it adds to the upper total, and whether it puts 50 in the Yatzy box.
OUTCOME_UPPER = OUTCOME_POINTS[0] * (OUTCOME_BOX < N_UPPER)
OUTCOME_ARMS = ((OUTCOME_BOX == YATZY) & (OUTCOME_FACE > 0)).astype(np.uint8)
NOWHERE = -1  # the state after an illegal outcome


@kernel
def state_of(filled: Any, upper: Any, armed: Any) -> Any:
    return (armed * N_FILLED + filled) * N_UPPERS + upper


@kernel
def parts_of(state: Any) -> tuple[Any, Any, Any]:
    """The filled boxes, upper total and armed flag."""
    return state // N_UPPERS % N_FILLED, state % N_UPPERS, state // (N_UPPERS * N_FILLED)


@kernel
def after(state: int, outcome: int) -> tuple[int, int]:
    """An outcome's gain and the state that it leads to, or NOWHERE."""
    filled, upper, armed = parts_of(state)
    face, box, upper_points = OUTCOME_FACE[outcome], OUTCOME_BOX[outcome], OUTCOME_UPPER[outcome]
    if not LEGAL_BOXES[face, filled] >> box & 1:
        return 0, NOWHERE
    joker = rules.is_joker(face, filled)
    gain = rules.gain(OUTCOME_POINTS[joker, outcome], upper_points, joker, upper, armed)
    upper = min(upper + upper_points, UPPER_GOAL)
    return gain, state_of(filled | 1 << box, upper, armed | OUTCOME_ARMS[outcome])


@kernel
def _write_steps(states: np.ndarray, gains: np.ndarray, nexts: np.ndarray) -> None:
    for i in range(len(states)):
        for outcome in range(N_OUTCOMES):
            gains[i, outcome], nexts[i, outcome] = after(states[i], outcome)


def steps(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gain and next state of every outcome: two arrays [n, outcomes]."""
    gains, nexts = np.empty((2, len(states), N_OUTCOMES), np.int64)
    _write_steps(states, gains, nexts)
    return gains, nexts


@functools.cache
def reachable() -> np.ndarray:
    """bool [state]"""
    uppers = np.zeros((UPPER_BOXES + 1, N_UPPERS), bool)
    uppers[0, 0] = True
    for filled in range(1, UPPER_BOXES + 1):
        face = filled.bit_length()
        totals = np.flatnonzero(uppers[filled ^ 1 << face - 1])[:, None] + face * np.arange(
            N_DICE + 1
        )
        uppers[filled, totals.clip(max=UPPER_GOAL)] = True
    boxes = np.arange(N_FILLED)
    unarmed = uppers[boxes & UPPER_BOXES]
    return np.stack([unarmed, unarmed & (boxes >> YATZY & 1 > 0)[:, None]]).ravel()


@functools.cache
def by_round() -> list[np.ndarray]:
    """The reachable states with 0, 1, ... 13 boxes filled."""
    states = np.flatnonzero(reachable())
    rounds = np.bitwise_count(parts_of.py_func(states)[0])
    return [states[rounds == count] for count in range(N_BOXES + 1)]
