"""The solver's figures as tables in a graph, and the optimal solo policy on them."""

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact import moments
from yatzy_agents.exact.solver import solution
from yatzy_agents.exact.states import N_UPPERS, reachable, state_of
from yatzy_agents.graphs.policy import Judgement, Policy
from yatzy_agents.graphs.reading import Cards, Reading, take
from yatzy_agents.graphs.turn import ILLEGAL, LookAhead, Outcomes, State, with_ties

_SPREAD_STEP, _SKEW_STEP, _CHANCE_STEP = 1 / 256, 1 / 32, 1 / 255
_MOST_SKEW = 127 * _SKEW_STEP


def _used_blocks() -> np.ndarray:
    """bool [state // 64]. Leaving the others out saves a quarter of the file."""
    return reachable().reshape(-1, N_UPPERS).max(1)


def _packed(table: np.ndarray, kind: type, step: float = 0) -> np.ndarray:
    used = table.reshape(-1, N_UPPERS)[_used_blocks()].ravel()
    return (np.rint(used / step) if step else used).astype(kind)


class OptimalPolicy(Policy):
    unit = "expected final total"

    def __init__(self) -> None:
        super().__init__()
        self.outcomes, self.look_ahead = Outcomes(), LookAhead()
        self.add_tables(
            block=(_used_blocks().cumsum() - 1).astype(np.int16),
            mean=_packed(solution().values, np.float32),
        )

    def entry(self, state: State | Cards) -> Tensor:
        block = state_of.py_func(state.filled, 0, state.armed) // N_UPPERS
        return take(self.block, block).long() * N_UPPERS + state.upper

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

    def __init__(self) -> None:
        super().__init__()
        figures = moments.optimal_figures()
        spread = np.sqrt(figures[:, moments.VARIANCE])
        skew = figures[:, moments.THIRD] / (spread**3 + 1)
        self.add_tables(
            spread=_packed(spread, np.int16, _SPREAD_STEP),
            skew=_packed(skew.clip(-_MOST_SKEW, _MOST_SKEW), np.int8, _SKEW_STEP),
            bonus=_packed(figures[:, moments.UPPER_BONUS], np.uint8, _CHANCE_STEP),
        )

    def figures(self, state: State | Cards) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The mean, standard deviation and skewness, and the chance of the upper bonus."""
        entry = self.entry(state)
        return (
            take(self.mean, entry),
            take(self.spread, entry).float() * _SPREAD_STEP,
            take(self.skew, entry).float() * _SKEW_STEP,
            take(self.bonus, entry).float() * _CHANCE_STEP,
        )
