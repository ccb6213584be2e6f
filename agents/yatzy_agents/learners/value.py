"""The value learner. It knows the dice odds, and never sees the solver's table."""

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact import lookahead
from yatzy_agents.exact.moments import MEAN, exact_figures
from yatzy_agents.exact.states import NOWHERE, pack
from yatzy_agents.graphs.value import ValuePolicy
from yatzy_agents.learners.settings import ValueConfig
from yatzy_agents.learners.turns import TurnLearner
from yatzy_env import Card
from yatzy_env.rules.rows import read_turns

_UPPER_SPREAD = 9  # how far the other upper totals stray from the card's own


class ValueLearner(TurnLearner):
    Config = ValueConfig
    given = "the dice odds"
    seats = 1
    saved_parts = ("_estimates",)
    policy: ValuePolicy

    def __init__(self, config: ValueConfig) -> None:
        super().__init__(config)
        self._estimates = np.zeros(
            (self.space.n_blocks, self.space.n_uppers)
        )  # scratch for each update

    @staticmethod
    def make_policy(config: ValueConfig) -> ValuePolicy:
        return ValuePolicy(config.layers, config.rules)

    @staticmethod
    def facts(policy: ValuePolicy, config: ValueConfig) -> dict[str, float]:
        rules, card = policy.rules, Card.from_dict(config.start_card or {}, policy.rules)
        state = pack(rules, card.filled, min(card.upper, rules.upper_goal), card.armed)
        to_come = exact_figures(policy.table(), rules=rules)[state, MEAN]
        return {"exact_mean": card.total + float(to_come)}

    def judge_turn(self) -> tuple[Tensor, np.ndarray]:
        rules, n_uppers = self.rules, self.space.n_uppers
        cards = read_turns(self.games.rows(), rules)
        played = pack(rules, cards.filled, cards.upper, cards.armed)
        # One pass of the network values all upper totals, so those nearby are nearly free to learn.
        strays = np.rint(np.random.normal(0, _UPPER_SPREAD, (len(played), self.config.uppers)))
        strays[:, 0] = 0
        uppers = np.abs(cards.upper[:, None] + strays).clip(max=rules.upper_goal).astype(np.int64)
        blocks = played // n_uppers

        nexts = self.space.steps(played)[1]
        needed = np.flatnonzero(np.bincount(nexts[nexts != NOWHERE] // n_uppers))
        with torch.no_grad():
            self._estimates[needed] = self.policy.block_values(self.tensor(needed)).cpu().numpy()
        states = (blocks[:, None] * n_uppers + uppers).ravel()
        outcomes = lookahead.outcome_values(self._estimates.ravel(), states, rules)
        targets = self.tensor(lookahead.turn_values(outcomes, rules), torch.float32).view(
            uppers.shape
        )

        values = self.policy.block_values(self.tensor(blocks)).gather(1, self.tensor(uppers))
        loss = torch.nn.functional.mse_loss(values, targets)
        return loss, outcomes[:: self.config.uppers]
