"""The solver's figures as tables in a graph, and the optimal solo policy on them."""

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact import moments
from yatzy_agents.exact.packing import packing_of
from yatzy_agents.exact.solver import solution
from yatzy_agents.exact.states import pack, space_of
from yatzy_agents.exact.win_constants import CHANCE_STEP, SKEW_STEP
from yatzy_agents.graphs.policy import Judgement, Policy
from yatzy_agents.graphs.reading import Cards, Reading, take
from yatzy_agents.graphs.turn import ILLEGAL, LookAhead, Outcomes, State, with_ties
from yatzy_env.rules import RulesLike

_SPREAD_STEP = 1 / 256
_MOST_SKEW = 127 * SKEW_STEP


class OptimalPolicy(Policy):
    unit = "expected final total"

    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.outcomes, self.look_ahead = Outcomes(self.rules), LookAhead(self.rules)
        packing = packing_of(space_of(self.rules))
        self.add_tables(
            start=packing.start,
            rank=packing.rank.ravel(),
            mean=self._packed(solution(self.rules).values, np.float32),
        )

    def _packed(self, table: np.ndarray, kind: type, step: float = 0) -> np.ndarray:
        used = table[packing_of(space_of(self.rules)).states]
        return (np.rint(used / step) if step else used).astype(kind)

    def entry(self, state: State | Cards) -> Tensor:
        """Its place in the tables, as `exact.packing` numbers them."""
        rules, n_uppers = self.rules, self.rules.upper_goal + 1
        block = pack(rules, state.filled, 0, state.armed) // n_uppers
        rank = take(self.rank, state.filled % (rules.upper_boxes + 1) * n_uppers + state.upper)
        return (take(self.start, block) + rank).long()

    def totals(self, reading: Reading, legal: Tensor, gains: Tensor, after: State) -> Tensor:
        to_come = self.outcomes.spread(take(self.mean, self.entry(after)))
        points = self.look_ahead(torch.where(legal, gains + to_come, ILLEGAL), reading)
        return points + reading.own.total.float()[:, None]

    def judge_solo(self, reading: Reading) -> Tensor:
        legal, gains = self.outcomes(reading.own, self.reader)
        totals = self.totals(reading, legal, gains, self.outcomes.successors(reading.own))
        return with_ties(totals, reading.mask)

    def judge(self, reading: Reading) -> Judgement:
        totals = self.judge_solo(reading)
        return Judgement(totals, totals)


class WithMoments(OptimalPolicy):
    """Also knows the shape of the points to come."""

    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        figures = moments.optimal_figures(self.rules)
        spread = np.sqrt(figures[:, moments.VARIANCE])
        skew = figures[:, moments.THIRD] / (spread**3 + 1)
        self._spread_step = max(_SPREAD_STEP, float(spread.max()) / np.iinfo(np.int16).max)
        self.add_tables(
            spread=self._packed(spread, np.int16, self._spread_step),
            skew=self._packed(skew.clip(-_MOST_SKEW, _MOST_SKEW), np.int8, SKEW_STEP),
            bonus=self._packed(figures[:, moments.UPPER_BONUS], np.uint8, CHANCE_STEP),
        )

    def figures(self, state: State | Cards) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The mean, standard deviation and skewness, and the chance of the upper bonus."""
        entry = self.entry(state)
        return (
            take(self.mean, entry),
            take(self.spread, entry).float() * self._spread_step,
            take(self.skew, entry).float() * SKEW_STEP,
            take(self.bonus, entry).float() * CHANCE_STEP,
        )
