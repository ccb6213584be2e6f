"""The exact distribution of final totals."""

from typing import Any

import numpy as np

from yatzy_agents.exact.lookahead import outcome_chances
from yatzy_agents.exact.solver import outcome_values
from yatzy_agents.exact.states import N_OUTCOMES, N_STATES, NOWHERE, START, after, by_round
from yatzy_env.compiled import kernel
from yatzy_env.rules import MAX_TOTAL

_CHUNK = 4096


@kernel
def _widen(states: Any, low: Any, high: Any) -> None:
    for state in states:
        for outcome in range(N_OUTCOMES):
            gain, then = after(state, outcome)
            if then != NOWHERE:
                low[then] = min(low[then], low[state] + gain)
                high[then] = max(high[then], high[state] + gain)


@kernel
def _push(states: Any, chances: Any, low: Any, high: Any, start: Any, now: Any, later: Any) -> None:
    for i, state in enumerate(states):
        source = now[start[state] : start[state] + high[state] - low[state] + 1]
        for outcome in range(N_OUTCOMES):
            chance = chances[i, outcome]
            if chance > 0:
                gain, then = after(state, outcome)
                target = later[start[then] + low[state] + gain - low[then] :]
                for total in range(len(source)):
                    target[total] += chance * source[total]


def score_distribution(values: np.ndarray) -> np.ndarray:
    """[1576]: the chance of each total for the player who looks ahead on `values` [state].

    It goes forward round by round. A state holds the chances of the totals from `low` to `high`,
    at `start` in its round's array.
    """
    low, high = np.full(N_STATES, MAX_TOTAL), np.zeros(N_STATES, np.int64)
    start = np.zeros(N_STATES, np.int64)
    low[START] = 0
    now = np.ones(1)
    rounds = by_round()
    for states, nexts in zip(rounds, rounds[1:], strict=False):  # noqa: RUF007
        _widen(states, low, high)
        widths = high[nexts] - low[nexts] + 1
        start[nexts] = widths.cumsum() - widths
        later = np.zeros(widths.sum())
        for chunk in np.array_split(states, len(states) // _CHUNK + 1):
            _push(
                chunk, outcome_chances(outcome_values(values, chunk)), low, high, start, now, later
            )
        now = later
    totals = np.concatenate(list(map(np.arange, low[rounds[-1]], high[rounds[-1]] + 1)))
    return np.bincount(totals, now, MAX_TOTAL + 1)
