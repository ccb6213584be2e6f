"""Learns the chance of winning by self-play."""

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact import lookahead
from yatzy_agents.graphs.curves import CurvePolicy, one_each
from yatzy_agents.graphs.reading import Reading
from yatzy_agents.graphs.win import WinPolicy
from yatzy_agents.learners.settings import WinConfig
from yatzy_agents.learners.turns import TurnLearner

_EDGE = 1e-6  # keeps the logarithms finite


def close_leads(policy: CurvePolicy, reading: Reading, count: int) -> Tensor:
    """[n, count]: each game's own lead, and others that would make it close. One pass of the
    network serves every lead."""
    with torch.no_grad():
        own_mean, own_spread, *_ = policy.figures(one_each(reading.own))
        other_mean, other_spread, *_ = policy.figures(one_each(reading.other))
    strays = torch.as_tensor(np.random.standard_normal((len(own_mean), count))).to(own_mean)
    leads = (other_mean - own_mean + strays * torch.hypot(own_spread, other_spread)).round()
    leads[:, 0] = reading.own.total - reading.other.total
    return leads


def divergence(policy: CurvePolicy, reading: Reading, leads: Tensor, targets: Tensor) -> Tensor:
    """[n, leads]: cross-entropy less the target's own entropy, so that a perfect fit logs 0."""
    wanted = targets.clamp(_EDGE, 1 - _EDGE)
    curves = policy.curves(one_each(reading.own), one_each(reading.other))
    chances = _EDGE + curves.at(leads[:, :, None])[:, :, 0] * (1 - 3 * _EDGE)
    return wanted * (wanted / chances).log() + (1 - wanted) * ((1 - wanted) / (1 - chances)).log()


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
        own, leads = reading.own, close_leads(policy, reading, self.config.leads)
        with torch.no_grad():
            legal, gains = policy.outcomes(own, policy.reader)
            wins = policy.outcome_wins(reading, gains, policy.outcomes.successors(own), leads)
            outcomes = torch.where(legal[:, None], wins, -torch.inf).cpu().double().numpy()
        targets = lookahead.turn_values(outcomes.reshape(leads.numel(), -1), self.rules)
        wanted = self.tensor(targets, torch.float32).view(leads.shape)
        is_learned = reading.other.round < self.rules.n_boxes  # the very last turn has a table
        loss = (divergence(policy, reading, leads, wanted) * is_learned[:, None]).mean()
        return loss, outcomes[:, 0]
