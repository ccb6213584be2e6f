"""Learns to win by self-play, given neither the dice odds nor any table of the solver.

It counts which roll follows each keep in its own games, and looks ahead on those shares. Like every
learner, it is told what a move is: the dice that it keeps, or the card that it leaves.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.graphs.curves import one_each
from yatzy_agents.graphs.selfplay import SelfPlayPolicy
from yatzy_agents.graphs.turn import ILLEGAL
from yatzy_agents.learners.settings import SelfPlayConfig
from yatzy_agents.learners.turns import TurnLearner
from yatzy_agents.learners.win import close_leads, divergence
from yatzy_env import ACTION_KEEP, Games
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.dice import FIRST_ROLL, N_ROLLS, REROLLS
from yatzy_env.rules.rows import read_turns

_FIRST_EXPLORER = 10**13  # apart from the games that it learns from, and from those of measures
_TRIES_OF_INIT = 10_000  # for each keep: how many rolls the shares of `init` count as
_POINTS_WEIGHT = 1e-3  # of the squared error in points, beside the error in the chance of winning


class SelfPlayLearner(TurnLearner):
    Config = SelfPlayConfig
    given = "a model of the rules, but not the dice odds"
    seats = 2
    policy: SelfPlayPolicy

    def __init__(self, config: SelfPlayConfig) -> None:
        super().__init__(config)
        self._seen = np.zeros((FIRST_ROLL, N_ROLLS), np.int64)  # [keep, the roll that followed]

    @staticmethod
    def make_policy(config: SelfPlayConfig) -> SelfPlayPolicy:
        return SelfPlayPolicy(config.layers, config.curve_steps, config.rules)

    def start_from(self, policy: Mapping[str, Any], network: Mapping[str, Any] | None) -> None:
        """Its shares of rolls stay too, or the first few counts would replace them."""
        super().start_from(policy, network)
        chances = self.policy.solo.look_ahead.chances.cpu().numpy()
        self._seen[:] = np.rint(chances * _TRIES_OF_INIT)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"seen": self._seen}

    def advance(self) -> dict[str, float]:
        self._explore()
        return super().advance()

    def _explore(self) -> None:
        """Play the keeps of some first turns at random, and count the rolls that follow."""
        count = self.config.explorers
        first = _FIRST_EXPLORER + int(self._seen.sum())
        games = Games(count, 1, self.config.seed, first_game=first, rules=self.rules)
        roll = read_turns(games.rows(), self.rules).roll
        for _ in range(REROLLS):
            actions = np.random.randint(FIRST_SCORE, size=count)
            games.step(actions)
            keep, roll = ACTION_KEEP[roll, actions], read_turns(games.rows(), self.rules).roll
            np.add.at(self._seen, (keep, roll), 1)
        tries, chances = self._seen.sum(1, keepdims=True), self.policy.solo.look_ahead.chances
        shares = self.tensor(self._seen / tries.clip(min=1), torch.float32)
        chances[:] = torch.where(self.tensor(tries > 0), shares, chances)

    def judge_turn(self) -> tuple[Tensor, np.ndarray]:
        policy = self.policy
        reading = policy.reader(self.tensor(self.games.rows()))
        leads = close_leads(policy, reading, self.config.leads)
        with torch.no_grad():
            outcomes = policy.outcome_values(reading, leads)
            worths = policy.solo.look_ahead.worths(outcomes.flatten(0, 1))
            targets = worths[:, -1].view(len(leads), -1)
        missed = policy.to_come(one_each(reading.own))[:, 0] - targets[:, 0]
        loss = divergence(policy, reading, leads, targets[:, 1:]).mean()
        return loss + _POINTS_WEIGHT * missed.square().mean(), outcomes[:, 1].cpu().numpy()

    def looking_ahead(self, outcomes: np.ndarray) -> Callable[..., np.ndarray]:
        look_ahead = self.policy.solo.look_ahead
        worths = look_ahead.worths(self.tensor(outcomes, torch.float32))

        def action_values(
            roll: np.ndarray, rolls_left: np.ndarray, games: np.ndarray
        ) -> np.ndarray:
            values = look_ahead.picked(worths[games], self.tensor(roll), self.tensor(rolls_left))
            values[rolls_left == 0, :FIRST_SCORE] = ILLEGAL
            return values.cpu().numpy()

        return action_values
