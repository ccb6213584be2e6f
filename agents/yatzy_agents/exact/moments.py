"""Exact figures of the player who looks ahead on any table of state values."""

import functools
from typing import Any

import numpy as np

from yatzy_agents.exact.cache import cached
from yatzy_agents.exact.lookahead import outcome_chances
from yatzy_agents.exact.solver import backwards, outcome_values, solution
from yatzy_agents.exact.states import N_OUTCOMES, N_STATES, after, by_round, parts_of
from yatzy_env.compiled import kernel
from yatzy_env.rules import UPPER_GOAL

#: The mean of the points to come and their second and third central moments; the chances of
#: ending with the upper bonus and with 50 in the Yatzy box.
MEAN, VARIANCE, THIRD, UPPER_BONUS, YATZY = range(5)


@kernel
def _back_up(states: Any, chances: Any, figures: Any) -> None:
    for i, state in enumerate(states):
        own = figures[state]
        for outcome in range(N_OUTCOMES):
            if chances[i, outcome] > 0:
                gain, then = after(state, outcome)
                own[MEAN] += chances[i, outcome] * (gain + figures[then, MEAN])
        for outcome in range(N_OUTCOMES):
            chance = chances[i, outcome]
            if chance > 0:
                gain, then = after(state, outcome)
                later = figures[then]
                shift = gain + later[MEAN] - own[MEAN]
                own[VARIANCE] += chance * (later[VARIANCE] + shift**2)
                own[THIRD] += chance * (later[THIRD] + 3 * shift * later[VARIANCE] + shift**3)
                own[UPPER_BONUS] += chance * later[UPPER_BONUS]
                own[YATZY] += chance * later[YATZY]


def exact_figures(guide: np.ndarray, threads: int | None = None) -> np.ndarray:
    """float64 [state, 5]: what really follows from trusting `guide` [state] for every move."""
    figures = np.zeros((N_STATES, YATZY + 1))
    finished = by_round()[-1]
    _, upper, armed = parts_of.py_func(finished)
    figures[finished, UPPER_BONUS], figures[finished, YATZY] = upper == UPPER_GOAL, armed

    def work(states: np.ndarray) -> None:
        _back_up(states, outcome_chances(outcome_values(guide, states)), figures)

    backwards(work, threads)
    return figures


@functools.cache
def optimal_figures() -> np.ndarray:
    """`exact_figures` of optimal play, as float32."""
    return cached("figures", lambda: exact_figures(solution().values).astype(np.float32))
