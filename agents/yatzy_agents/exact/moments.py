"""Exact figures of the player who looks ahead on any table of state values."""

import functools

import numpy as np

from yatzy_agents.exact.cache import cached
from yatzy_agents.exact.lookahead import outcome_chances, outcome_values
from yatzy_agents.exact.solver import in_chunks, solution
from yatzy_agents.exact.states import OutcomeArray, Space, follow, space_of, unpack
from yatzy_env.compiled import kernel
from yatzy_env.rules import Rules, RulesLike, transition
from yatzy_env.rules.tables import Floats, Integers, RulesArray

#: The mean of the points to come and their second and third central moments; the chances of
#: ending with the upper bonus and with 50 in the Yatzy box. Where states do not tell whether the
#: box holds 50 already, the last is the chance of scoring it from here on.
MEAN, VARIANCE, THIRD, UPPER_BONUS, YATZY = range(5)


@kernel
def _back_up(
    rule_set: RulesArray, outcomes: OutcomeArray, states: Integers, chances: Floats, figures: Floats
) -> None:
    rules = rule_set[0]
    for i, state in enumerate(states):
        own, card = figures[state], unpack(rules, state)
        for k in range(len(outcomes)):
            if chances[i, k] > 0:
                gain, then = follow(rules, card, outcomes[k])
                own[MEAN] += chances[i, k] * (gain + figures[then, MEAN])
        for k in range(len(outcomes)):
            chance, outcome = chances[i, k], outcomes[k]
            if chance > 0:
                gain, then = follow(rules, card, outcome)
                later = figures[then]
                shift = gain + later[MEAN] - own[MEAN]
                own[VARIANCE] += chance * (later[VARIANCE] + shift**2)
                own[THIRD] += chance * (later[THIRD] + 3 * shift * later[VARIANCE] + shift**3)
                own[UPPER_BONUS] += chance * later[UPPER_BONUS]
                armed = transition.after(rules, *card, outcome.face, 1 << outcome.box, 0)[2]
                own[YATZY] += chance * max(later[YATZY], armed)


def exact_figures(
    guide: np.ndarray, threads: int | None = None, rules: RulesLike = None
) -> np.ndarray:
    """float64 [state, 5]: what really follows from trusting `guide` [state] for every move."""
    return _figures(guide, space_of(rules), threads, merged=False)


def _figures(guide: np.ndarray, space: Space, threads: int | None, merged: bool) -> np.ndarray:
    """With `merged`, the guide treats states with the same future alike, so one stands for all."""
    rules, finished = space.rules, space.by_round[-1]
    figures = np.zeros((space.n_states, YATZY + 1))
    _, upper, armed = unpack(rules, finished)
    figures[finished, UPPER_BONUS], figures[finished, YATZY] = upper == rules.upper_goal, armed
    for states in space.by_round[-2::-1]:
        at_goal = unpack(rules, states)[1] == rules.upper_goal  # unlike its twins, it has the bonus
        twins = np.where(at_goal, states, space.twins(states)) if merged else states
        own = states[twins == states]

        def work(chunk: slice, own: np.ndarray = own) -> None:
            chances = outcome_chances(outcome_values(guide, own[chunk], rules), rules)
            _back_up(*space.tables, own[chunk], chances, figures)

        in_chunks(work, len(own), threads)
        figures[states] = figures[twins]
    return figures


def optimal_figures(rules: RulesLike = None) -> np.ndarray:
    """`exact_figures` of optimal play, as float32."""
    return _optimal_figures(Rules.named(rules))


def stored_figures(rules: Rules) -> np.ndarray:
    """As `optimal_figures`, but this process does not keep them."""

    def build() -> np.ndarray:
        return _figures(
            solution(rules).values, space_of(rules), None, rules.upper_bonus > 0
        ).astype(np.float32)

    return cached("figures", build, rules)


_optimal_figures = functools.lru_cache(maxsize=8)(stored_figures)
