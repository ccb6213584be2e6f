"""The exact distribution of final totals."""

import itertools
from typing import NamedTuple

import numpy as np

from yatzy_agents.exact.lookahead import outcome_chances, outcome_values
from yatzy_agents.exact.states import NOWHERE, START, OutcomeArray, follow, space_of, unpack
from yatzy_env.compiled import kernel
from yatzy_env.rules import RulesLike
from yatzy_env.rules.tables import Floats, Integers, RulesArray

_CHUNK = 4096


class _Totals(NamedTuple):
    """Arrays [state]. A state holds the chances of the totals from `low` to `high`, at `start` in
    its round's array. States with the same future hold theirs together, under their `twin`."""

    twin: Integers
    low: Integers
    high: Integers
    start: Integers


@kernel
def _widen(rule_set: RulesArray, outcomes: OutcomeArray, states: Integers, totals: _Totals) -> None:
    twin, low, high, _ = totals
    for state in states:
        card = unpack(rule_set[0], state)
        for k in range(len(outcomes)):
            gain, then = follow(rule_set[0], card, outcomes[k])
            if then != NOWHERE:
                low[twin[then]] = min(low[twin[then]], low[state] + gain)
                high[twin[then]] = max(high[twin[then]], high[state] + gain)


@kernel
def _push(
    rule_set: RulesArray,
    outcomes: OutcomeArray,
    states: Integers,
    chances: Floats,
    totals: _Totals,
    now: Floats,
    later: Floats,
) -> None:
    twin, low, high, start = totals
    for i, state in enumerate(states):
        source = now[start[state] : start[state] + high[state] - low[state] + 1]
        for k in range(len(outcomes)):
            chance = chances[i, k]
            if chance > 0:
                gain, then = follow(rule_set[0], unpack(rule_set[0], state), outcomes[k])
                target = later[start[twin[then]] + low[state] + gain - low[twin[then]] :]
                for total in range(len(source)):
                    target[total] += chance * source[total]


def score_distribution(values: np.ndarray, rules: RulesLike = None) -> np.ndarray:
    """[highest total + 1]: the chance of each for the player who looks ahead on `values` [state],
    which are the same for states with the same future. It goes forward round by round."""
    space = space_of(rules)
    rules, (twin, low, high, start) = space.rules, np.zeros((4, space.n_states), np.int64)
    totals, rounds = _Totals(twin, low, high, start), []
    for states in space.by_round:
        twin[states] = space.twins(states)
        rounds.append(np.unique(twin[states]))
    low[:], low[START], now = rules.max_total, 0, np.ones(1)
    for states, nexts in itertools.pairwise(rounds):
        _widen(*space.tables, states, totals)
        widths = np.maximum(high[nexts] - low[nexts] + 1, 0)
        start[nexts] = widths.cumsum() - widths
        later = np.zeros(widths.sum())
        for chunk in np.array_split(states, len(states) // _CHUNK + 1):
            chances = outcome_chances(outcome_values(values, chunk, rules), rules)
            _push(*space.tables, chunk, chances, totals, now, later)
        now = later
    finals = np.concatenate(list(map(np.arange, low[rounds[-1]], high[rounds[-1]] + 1)))
    return np.bincount(finals, now, rules.max_total + 1)
