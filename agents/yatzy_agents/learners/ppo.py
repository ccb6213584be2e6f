"""PPO (Schulman and others, 2017), from top to bottom: play, advantage, loss, update.

It plays in one of two ways. Where the network does not read the dice, one pass scores a whole turn,
and the engine plays that turn many times. Otherwise it plays move by move.

To train a copy of this file, name it in a config: `learner: my_ppo.py:PPOLearner`. To give it
a setting of its own, declare that in a subclass of `OwnPPOConfig`, and make that its `Config`.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact.states import space_of, state_of
from yatzy_agents.graphs.actor_critic import ActorCritic, Judged, judge_turns
from yatzy_agents.graphs.between_turns import Ends, PointsToCome, WinChance
from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.graphs.precision import rounded_products
from yatzy_agents.learners.episodes import EpisodeLearner, move_policy
from yatzy_agents.learners.optimizers import CRITIC_RATE, make_optimizer
from yatzy_agents.learners.settings import OwnPPOConfig
from yatzy_env.engine.turns import play_turns
from yatzy_env.rules.dice import FIRST_ROLL
from yatzy_env.rules.rows import read_turns

_STEPS_PER_ADVANCE = 16_384
_MAX_GRAD_NORM = 0.5
_TURNS_OF_NEW_CRITIC = 150


class Batch(NamedTuple):
    """Some moves that were made. Each tensor has one figure a move."""

    now: Judged  # by the network as it is
    log_chances: Tensor  # when they were made
    advantages: Tensor
    returns: Tensor
    turn_loss: Tensor | float = 0.0  # of the values between turns


class PPOLearner(EpisodeLearner):
    Config = OwnPPOConfig
    given = "rewards, and each move's points"
    saved_parts = ("_engine_seconds",)  # no resume needs it
    network: ActorCritic
    _engine_seconds = 0.0

    @staticmethod
    def make_policy(config: OwnPPOConfig) -> MovePolicy:
        return move_policy(config)

    @staticmethod
    def facts(policy: MovePolicy, config: OwnPPOConfig) -> dict[str, Any]:
        if config.inputs == "raw":
            games = "late starts" if config.late_starts else "whole games"
            return {"given": f"rewards, masks and the raw observation, in {games}"}
        is_self_play = config.opponent and config.games_per_turn > 1
        return {"given": "the result, the points, and what each move does"} if is_self_play else {}

    def build(self) -> None:
        config, policy = self.config, self.make_policy(self.config)
        between_turns: Any = None
        if config.games_per_turn > 1:
            between_turns = (
                WinChance(policy) if config.opponent else PointsToCome(policy, config.reward_scale)
            )
        self.policy = policy
        bfloat16 = config.bfloat16 and not config.network  # a user's layers may not take it
        self.network = ActorCritic(policy, between_turns, bfloat16).to(config.device)
        own = list(policy.parameters())
        critics = [each for each in self.network.parameters() if not any(each is x for x in own)]
        groups = [{"params": own}, {"params": critics}]
        self.optimizer = make_optimizer(
            config, groups, bases_every=20, momentum=0.8, eps=1e-5, fused=True
        )

    def advance(self) -> dict[str, float]:
        config, stop = self.config, min(self.steps + _STEPS_PER_ADVANCE, self.config.steps)
        batches = self.whole_turns if config.games_per_turn > 1 else self.single_moves
        figures: list[dict[str, Any]] = []
        start, self._engine_seconds = time.perf_counter(), 0.0
        while self.steps < stop:
            figures += [self.update(batch, self.rates()) for batch in batches()]
        return {"time/environment_share": self._engine_seconds / (time.perf_counter() - start)} | {
            f"train/{name}": float(sum(each[name] for each in figures)) / len(figures)
            for name in figures[0]
        }

    def whole_turns(self) -> Iterator[Batch]:
        """Play a turn in every game, `repeats` times. Each batch is played just before its update.

        In a duel the seats take turns, and `between_turns` sees to the change of sign.
        """
        config, network, reader = self.config, self.network, self.policy.reader
        entries, repeats = self.policy.inputs.entry.cpu().numpy(), config.games_per_turn
        rows, size, last_actions = self.games.rows(), max(config.batch_size // repeats, 1), []
        for part in (slice(first, first + size) for first in range(0, len(rows), size)):
            cards = state_of(self.rules, read_turns(rows[part], self.rules))
            gains, states = space_of(self.rules).steps(cards)  # [n, outcomes]
            with rounded_products(config.bfloat16):
                reading = reader(self._tensor(rows[part]))
                if config.opponent:
                    reading = network.between_turns.with_close_leads(reading, config.close_games)
                logits, values = network.tables(reading, self._tensor(gains).float())
                tables = (each.numpy(force=True) for each in (logits, values))
                played = self._timed(play_turns, self.games, part, repeats, entries, *tables)
                outcomes = played.last_entries - FIRST_ROLL
                ends = Ends(*(np.take_along_axis(each, outcomes, 1) for each in (gains, states)))
                worths, turn_loss = network.between_turns(reading, ends, reader)
            # A turn is an episode of up to three moves, whose one reward is the worth of its end.
            is_made, expected = played.counts.T > 0, played.values.T  # [move, repeat, game]
            goes_on = np.pad(is_made[1:], [(0, 1), (0, 0), (0, 0)])
            rewards = (is_made & ~goes_on) * worths.numpy(force=True).T
            advantages = self.advantages(rewards, expected, np.roll(expected, -1, 0), goes_on)
            targets = (self._tensor(x.T[is_made.T]) for x in (advantages, advantages + expected))
            now = judge_turns(logits, values, played)
            self.steps += len(now.values) - len(cards)  # `step` counts the last actions
            last_actions.append(played.actions)
            yield Batch(now, now.log_chances.detach(), next(targets), next(targets), turn_loss)
        self._timed(self.step, np.concatenate(last_actions))

    def single_moves(self) -> Iterator[Batch]:
        """Play `n_steps` moves in every game, and go through them `n_epochs` times."""
        config, network, steps = self.config, self.network, []
        for _ in range(config.n_steps):
            actions, drawn = network.draw(*(positions := network.read(self.rows())))
            rewards, done = self._timed(self.play, actions)
            steps.append((rewards, drawn.values, ~done, drawn.log_chances, actions, *positions))
        _, last = network.draw(*network.read(self.rows()))
        rewards, values, goes_on, *moves = map(torch.stack, zip(*steps, strict=True))
        next_values = torch.cat([values[1:], last.values[None]])
        advantages = self.advantages(rewards, values, next_values, goes_on)
        columns = [each.flatten(0, 1) for each in (advantages, advantages + values, *moves)]
        for _ in range(config.n_epochs):
            for which in torch.randperm(values.numel()).to(config.device).split(config.batch_size):
                advantages, returns, log_chances, *move = (
                    x.index_select(0, which) for x in columns
                )
                yield Batch(network.judge(*move), log_chances, advantages, returns)

    def advantages(self, rewards: Any, values: Any, next_values: Any, goes_on: Any) -> Any:
        """Generalized advantage estimates. All are arrays, or all tensors, of [steps, ...]."""
        gamma, gae_lambda = self.config.gamma, self.config.gae_lambda
        advantages = rewards + gamma * next_values * goes_on - values
        for step in reversed(range(len(advantages) - 1)):
            advantages[step] += gamma * gae_lambda * advantages[step + 1] * goes_on[step]
        return advantages

    def loss(self, batch: Batch) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss, and its parts under the names that stable-baselines3 logs."""
        config, clip, advantages = self.config, self.config.clip_range, batch.advantages
        if len(advantages) > 1:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        log_ratios = batch.now.log_chances - batch.log_chances
        ratios = log_ratios.exp()
        clipped = ratios.clamp(1 - clip, 1 + clip)
        policy_loss = -torch.min(advantages * ratios, advantages * clipped).mean()
        # The critic learns the value of the move that was played, and so of every move in time.
        value_loss = torch.nn.functional.mse_loss(batch.now.values, batch.returns)
        entropy_loss = -batch.now.entropies.mean()
        entropy_weight = self.between(config.entropy_start, config.entropy_end)
        loss = policy_loss + config.value_weight * value_loss + entropy_weight * entropy_loss
        unexplained = batch.advantages.var(correction=0) / (batch.returns.var(correction=0) + 1e-12)
        return loss + batch.turn_loss, {
            "loss": loss,
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy_loss": entropy_loss,
            "approx_kl": (ratios - 1 - log_ratios).mean(),
            "clip_fraction": (ratios != clipped).float().mean(),
            "explained_variance": 1 - unexplained,
        }

    def rates(self) -> Sequence[float]:
        """The learning rates of the policy and of the critic."""
        if self.config.init:
            return self._rate_schedule.with_critic_first(self.steps)
        return [self.scheduled_rate()] * 2

    def update(self, batch: Batch, rates: Sequence[float]) -> dict[str, Any]:
        """Take one step of the optimizer. Returns the figures to log."""
        loss, parts = self.loss(batch)
        groups = self.optimizer.param_groups
        for group, rate in zip(groups, rates, strict=True):
            group["lr"] = rate
        weights = [each for group in groups for each in group["params"]]
        with rounded_products(self.config.bfloat16):
            self.optimizer.zero_grad()
            loss.backward()
            if not torch.nn.utils.clip_grad_norm_(weights, _MAX_GRAD_NORM, foreach=True).isfinite():
                raise FloatingPointError  # the run then stops, and keeps its last checkpoint
            self.optimizer.step()
        figures = {name: part.detach() for name, part in parts.items()}
        return figures | {"learning_rate": rates[0], "clip_range": self.config.clip_range}

    def fit_critic(self) -> None:
        """Train a new critic alone, for a policy that its errors would harm. No step is counted."""
        steps = self.steps
        for _ in range(_TURNS_OF_NEW_CRITIC):
            for batch in self.whole_turns():
                self.update(batch, (0, CRITIC_RATE))
        self.steps = steps

    def _timed(self, function: Callable[..., Any], *arguments: Any) -> Any:
        start, result = time.perf_counter(), function(*arguments)
        self._engine_seconds += time.perf_counter() - start
        return result

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.config.device)
