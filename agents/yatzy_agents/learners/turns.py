"""What the look-ahead learners share. Each update plays one whole turn in every game, and moves
the network's value of the turn toward the look-ahead's, which rests on its values one turn on."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact import lookahead
from yatzy_agents.exact.states import space_of
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.optimizers import make_optimizer
from yatzy_agents.learners.settings import ValueConfig, WinConfig
from yatzy_env import Games
from yatzy_env.envs.episodes import card_summary
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.rows import read_turns

_UPDATES_PER_ADVANCE = 32


class TurnLearner(Learner):
    """A subclass sets `seats`, and implements `make_policy` and `judge_turn`."""

    seats: int

    def __init__(self, config: ValueConfig | WinConfig) -> None:
        super().__init__(config)
        self.network = self.policy = self.make_policy(config).to(config.device)
        self.optimizer = make_optimizer(
            config, self.policy.parameters(), betas=(0.9, 0.99), fused=True
        )
        self.games = Games(
            config.n_envs, self.seats, config.seed, start_card=config.start_card, rules=self.rules
        )
        self.space = space_of(self.rules)
        # From exact play in the first slots to the most noise in the last.
        self._noise = config.box_noise * np.linspace(0, 1, config.n_envs)[:, None] ** 2
        turns = (self.rules.n_boxes - len(self.games.start_card)) * self.seats
        for turn in range(1, turns):  # so that every batch holds every round
            which = np.flatnonzero(np.arange(config.n_envs) % turns >= turn)
            boxes = self.games.masks(which)[:, FIRST_SCORE:]
            actions = FIRST_SCORE + (boxes * (1 + np.random.random(boxes.shape))).argmax(1)
            self.games.step(actions, which=which)

    def judge_turn(self) -> tuple[Tensor, np.ndarray]:
        """The loss on the turns that begin now, and the worth of their outcomes [n, outcomes]."""
        raise NotImplementedError

    def advance(self) -> dict[str, float]:
        losses, rate = list[float](), 0.0
        while len(losses) < _UPDATES_PER_ADVANCE and self.steps < self.config.steps:
            loss, outcomes = self.judge_turn()
            if not loss.isfinite():
                raise FloatingPointError
            warm = min((self.steps + self.config.n_envs) / (0.01 * self.config.steps), 1)
            rate = self.optimizer.param_groups[0]["lr"] = warm * self.scheduled_rate()
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            self._play_turn(outcomes)
            self.steps += self.config.n_envs
            losses.append(loss.item())
        return {"train/loss": float(np.mean(losses)), "train/learning_rate": rate}

    def looking_ahead(self, outcomes: np.ndarray) -> Callable[..., np.ndarray]:
        """A function from rolls, rolls left and their games to the actions' worth."""
        return functools.partial(lookahead.action_values, outcomes, rules=self.rules)

    def tensor(self, array: Any, dtype: torch.dtype | None = None) -> Tensor:
        return torch.as_tensor(array, dtype=dtype, device=self.config.device)

    def _play_turn(self, outcomes: np.ndarray) -> None:
        games = self.games
        noise = np.random.standard_normal((len(games), self.rules.n_boxes)) * self._noise
        outcomes = outcomes + noise[:, self.space.outcomes["box"]]
        rolling, action_values = np.arange(len(games)), self.looking_ahead(outcomes)
        while len(rolling):
            now = read_turns(games.rows(rolling), self.rules)
            actions = action_values(now.roll, now.rolls_left, rolling).argmax(1)
            games.step(actions, which=rolling)
            rolling = rolling[actions < FIRST_SCORE]
        if len(done := np.flatnonzero(games.done)):
            self.count_finished(card_summary(games.scorecards(done).ravel(), self.rules))
            games.reset(done)
