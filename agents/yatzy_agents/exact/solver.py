"""Solves solo Yatzy: the points to come from every state, under optimal play."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from yatzy_agents.exact import lookahead
from yatzy_agents.exact.cache import cached
from yatzy_agents.exact.distribution import score_distribution
from yatzy_agents.exact.induction import optimal_values
from yatzy_agents.exact.lookahead import outcome_values
from yatzy_agents.exact.states import NOWHERE, START, space_of, state_of
from yatzy_env import Card
from yatzy_env.engine.threads import available_cores, in_parts
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike
from yatzy_env.rules.rows import read_turns

_CHUNK = 512  # states at a time, so that their outcomes stay in the processor's cache


def in_chunks(work: Callable[[slice], object], size: int, threads: int | None = None) -> None:
    """Call `work` on small slices that cover `range(size)`, on several threads."""

    def part_by_chunks(part: slice) -> None:
        for start in range(part.start, part.stop, _CHUNK):
            work(slice(start, min(start + _CHUNK, part.stop)))

    in_parts(part_by_chunks, size, threads or available_cores(), _CHUNK)


@dataclass(frozen=True)
class Solution:
    """The exact expected totals of optimal solo play, under one rule set."""

    values: np.ndarray  # float64 [state]: the points to come, bonuses included
    rules: Rules = DEFAULT

    def __post_init__(self) -> None:
        vars(self)["rules"] = Rules.named(self.rules)
        if np.shape(self.values) != (n_states := space_of(self.rules).n_states,):
            raise YatzyError(f"the rules {self.rules} need {n_states:,} values, one a state")

    @property
    def expected_score(self) -> float:
        """The optimum: the expected total from an empty card."""
        return float(self.values[START])

    def expected_total(self, card: Card | Mapping[str, int]) -> float:
        """The expected final total from a `Card`, before the turn's first roll."""
        card = Card.from_dict(card, self.rules)
        return card.total + float(self.values[state_of(self.rules, card)])

    def expected_totals(self, rows: Any) -> np.ndarray:
        """float64 [n]: `expected_total` of each row's own card, whatever its dice."""
        turns = read_turns(rows, self.rules)
        return turns.total + self.values[state_of(self.rules, turns)]

    def action_values(self, rows: Any) -> np.ndarray:
        """float64 [n, actions]: the expected final total after each; -inf where illegal."""
        rules, turns = self.rules, read_turns(rows, self.rules)
        states = state_of(rules, turns)
        order = np.argsort(states)  # rows in the same state share one look-ahead
        out = np.empty((len(states), rules.n_actions))

        def work(chunk: slice) -> None:
            chosen = order[chunk]
            is_new = np.diff(states[chosen], prepend=NOWHERE) > 0
            outcomes = outcome_values(self.values, states[chosen[is_new]], rules)
            to_come = lookahead.action_values(
                outcomes, turns.roll[chosen], turns.rolls_left[chosen], is_new.cumsum() - 1, rules
            )
            to_come += turns.total[chosen, None]
            out[chosen] = to_come

        in_chunks(work, len(states))
        return out

    def distribution(self) -> np.ndarray:
        """float64 [highest total + 1]: the exact chance of each final total under optimal play."""
        rules = self.rules
        return cached(
            "distribution", lambda: score_distribution(solution(rules).values, rules), rules
        )


def solve(threads: int | None = None, rules: RulesLike = None) -> Solution:
    """Compute optimal solo play anew, on all cores unless `threads` is given."""
    if threads is not None and not isinstance(threads, int | np.integer):
        raise YatzyError(f"threads is a number, not {shown(threads)}; the rules are `rules=`")
    space = space_of(rules)
    return Solution(optimal_values(space, threads or available_cores()), space.rules)


def solution(rules: RulesLike = None) -> Solution:
    """As `solve`, but from the cache if it is there."""
    return _solution(Rules.named(rules))


@functools.lru_cache(maxsize=8)
def _solution(rules: Rules) -> Solution:
    return Solution(cached("solution", lambda: solve(rules=rules).values, rules), rules)
