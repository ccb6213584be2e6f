"""Solves solo Yatzy: the points to come from every state, under optimal play."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from yatzy_agents.exact import lookahead
from yatzy_agents.exact.cache import cached
from yatzy_agents.exact.states import (
    N_OUTCOMES,
    N_STATES,
    NOWHERE,
    START,
    after,
    by_round,
    state_of,
)
from yatzy_env.actions import N_ACTIONS
from yatzy_env.card import Card
from yatzy_env.compiled import kernel
from yatzy_env.rows import read_turns
from yatzy_env.rules import UPPER_GOAL
from yatzy_env.threads import available_cores, in_parts

_CHUNK = 1024  # states at a time, so that their outcomes stay in the processor's cache


@kernel
def _write_outcome_values(values: np.ndarray, states: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(states)):
        state = states[i]
        for outcome in range(N_OUTCOMES):
            gain, then = after(state, outcome)
            out[i, outcome] = -np.inf if then == NOWHERE else gain + values[then]


def outcome_values(values: np.ndarray, states: np.ndarray) -> np.ndarray:
    """[n, outcomes]: each outcome's gain plus what `values` [state] expects after it."""
    out = np.empty((len(states), N_OUTCOMES))
    _write_outcome_values(values, states, out)
    return out


def in_chunks(work: Callable[[slice], object], size: int, threads: int | None = None) -> None:
    """Call `work` on small slices that cover `range(size)`, on several threads."""

    def part_by_chunks(part: slice) -> None:
        for start in range(part.start, part.stop, _CHUNK):
            work(slice(start, min(start + _CHUNK, part.stop)))

    in_parts(part_by_chunks, size, threads or available_cores(), _CHUNK)


def backwards(work: Callable[[np.ndarray], object], threads: int | None = None) -> None:
    """Call `work` on chunks of all unfinished states, each after all that it can lead to."""
    for states in by_round()[-2::-1]:
        in_chunks(lambda chunk, states=states: work(states[chunk]), len(states), threads)  # type: ignore[misc]


@dataclass(frozen=True)
class Solution:
    values: np.ndarray  # float64 [state]: the points to come, bonuses included

    @property
    def expected_score(self) -> float:
        return float(self.values[START])

    def expected_total(self, card: Card) -> float:
        """The expected final total from a `Card`, before the turn's first roll."""
        state = state_of.py_func(card.filled, min(card.upper, UPPER_GOAL), card.armed)
        return card.total + float(self.values[state])

    def action_values(self, rows: Any) -> np.ndarray:
        """float64 [n, 44]: the expected final total after each action; -inf where illegal."""
        turns = read_turns(rows)
        states = state_of.py_func(turns.filled, turns.upper, turns.armed)
        order = np.argsort(states)  # rows in the same state share one look-ahead
        out = np.empty((len(states), N_ACTIONS))

        def work(chunk: slice) -> None:
            chosen = order[chunk]
            is_new = np.diff(states[chosen], prepend=NOWHERE) > 0
            outcomes = outcome_values(self.values, states[chosen[is_new]])
            to_come = lookahead.action_values(
                outcomes, turns.roll[chosen], turns.rolls_left[chosen], is_new.cumsum() - 1
            )
            to_come += turns.total[chosen, None]
            out[chosen] = to_come

        in_chunks(work, len(states))
        return out

    def distribution(self) -> np.ndarray:
        """float64 [1576]: the exact chance of each final total under optimal play."""
        from yatzy_agents.exact.distribution import score_distribution

        return cached("distribution", lambda: score_distribution(solution().values))


def solve(threads: int | None = None) -> Solution:
    """Solve afresh, on all cores unless `threads` says otherwise."""
    values = np.zeros(N_STATES)

    def work(states: np.ndarray) -> None:
        values[states] = lookahead.turn_values(outcome_values(values, states))

    backwards(work, threads)
    return Solution(values)


@functools.cache
def solution() -> Solution:
    """The solution, from the cache where it can be."""
    return Solution(cached("solution", lambda: solve().values))
