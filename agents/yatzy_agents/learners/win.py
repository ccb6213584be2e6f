"""Learns the chance of winning by self-play."""

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact import lookahead
from yatzy_agents.graphs.win import WinPolicy, one_each
from yatzy_agents.learners.settings import WinConfig
from yatzy_agents.learners.turns import TurnLearner

_EDGE = 1e-6  # keeps the logarithms finite


class WinLearner(TurnLearner):
    Config = WinConfig
    given = "the solver"
    seats = 2
    policy: WinPolicy

    @staticmethod
    def make_policy(config: WinConfig) -> WinPolicy:
        return WinPolicy(config.layers, config.curve_steps, config.rules)

    def judge_turn(self) -> tuple[Tensor, np.ndarray]:
        policy = self.policy
        reading = policy.reader(self.tensor(self.games.rows()))
        own, other = reading.own, reading.other
        # One pass of the network serves every lead, so learn close games from each pair of cards.
        own_mean, own_spread, *_ = policy.figures(own)
        other_mean, other_spread, *_ = policy.figures(other)
        strays = self.tensor(
            np.random.standard_normal((len(own_mean), self.config.leads)), torch.float32
        )
        leads = (
            (other_mean - own_mean)[:, None]
            + strays * torch.hypot(own_spread, other_spread)[:, None]
        ).round()
        leads[:, 0] = own.total - other.total

        with torch.no_grad():
            legal, gains = policy.outcomes(own, policy.reader)
            wins = policy.outcome_wins(reading, gains, policy.outcomes.successors(own), leads)
            outcomes = torch.where(legal[:, None], wins, -torch.inf).cpu().double().numpy()
        targets = lookahead.turn_values(outcomes.reshape(leads.numel(), -1), self.rules)
        wanted = self.tensor(targets, torch.float32).view(leads.shape).clamp(_EDGE, 1 - _EDGE)

        chances = policy.curves(one_each(own), one_each(other)).at(leads[:, :, None])[:, :, 0]
        chances = _EDGE + chances * (1 - 3 * _EDGE)
        # Cross-entropy less the target's own entropy, so that a perfect fit logs 0.
        divergence = (
            wanted * (wanted / chances).log() + (1 - wanted) * ((1 - wanted) / (1 - chances)).log()
        )
        is_learned = (
            other.round < self.rules.n_boxes
        )  # the very last turn comes from an exact table
        return (divergence * is_learned[:, None]).mean(), outcomes[:, 0]
