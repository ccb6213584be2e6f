"""The value learner. It knows the dice odds, and never sees the solver's table."""

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact import lookahead
from yatzy_agents.exact.solver import outcome_values
from yatzy_agents.exact.states import N_STATES, N_UPPERS, NOWHERE, state_of, steps
from yatzy_agents.graphs.value import ValuePolicy
from yatzy_agents.training.config import ValueConfig
from yatzy_agents.training.turns import TurnLearner
from yatzy_env.rules import UPPER_GOAL

_UPPER_SPREAD = 9  # how far the other upper totals stray from the card's own


class ValueLearner(TurnLearner):
    given = "the dice odds"
    seats = 1
    policy: ValuePolicy

    def __init__(self, config: ValueConfig) -> None:
        super().__init__(config)
        self._estimates = np.zeros((N_STATES // N_UPPERS, N_UPPERS))  # scratch for each update

    @staticmethod
    def make_policy(config: ValueConfig) -> ValuePolicy:
        return ValuePolicy(config.layers)

    def judge_turn(self) -> tuple[Tensor, np.ndarray]:
        cards = self.games.cards[:, 0]
        played = state_of.py_func(
            *(cards[name].astype(np.int64) for name in ("filled", "upper", "armed"))
        )
        # One pass of the network values all upper totals, so those nearby are nearly free to learn.
        strays = np.rint(np.random.normal(0, _UPPER_SPREAD, (len(cards), self.config.uppers)))
        strays[:, 0] = 0
        uppers = np.abs(cards["upper"][:, None] + strays).clip(max=UPPER_GOAL).astype(np.int64)
        blocks = played // N_UPPERS

        nexts = steps(played)[1]
        needed = np.flatnonzero(np.bincount(nexts[nexts != NOWHERE] // N_UPPERS))
        with torch.no_grad():
            self._estimates[needed] = self.policy.block_values(self.tensor(needed)).cpu().numpy()
        states = (blocks[:, None] * N_UPPERS + uppers).ravel()
        outcomes = outcome_values(self._estimates.ravel(), states)
        targets = self.tensor(lookahead.turn_values(outcomes), torch.float32).view(uppers.shape)

        values = self.policy.block_values(self.tensor(blocks)).gather(1, self.tensor(uppers))
        loss = torch.nn.functional.mse_loss(values, targets)
        return loss, outcomes[:: self.config.uppers]
