"""PPO (Schulman and others, 2017), from top to bottom: rollout, advantage, loss, update.

To train a copy of this file, name it in a config: `learner: my_ppo.py:PPOLearner`. To give it
a setting of its own, declare that in a subclass of `OwnPPOConfig`, and make that its `Config`.
"""

import time
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.graphs.actor_critic import Acting, ActorCritic, Positions
from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.learners.episodes import EpisodeLearner, move_policy
from yatzy_agents.learners.optimizers import make_optimizer
from yatzy_agents.learners.settings import OwnPPOConfig
from yatzy_env.rules.actions import FIRST_SCORE

_STEPS_PER_ADVANCE = 16_384
_MAX_GRAD_NORM = 0.5


class Rollout(NamedTuple):
    """The arrays are [n_steps, n_envs], and the positions are in that order too."""

    positions: Positions
    actions: np.ndarray
    log_chances: np.ndarray  # of the actions
    values: np.ndarray  # of the positions
    rewards: np.ndarray
    next_values: np.ndarray  # of the position that each move led to; 0 at a game's end
    goes_on: np.ndarray  # whether the next step is from that position


class Batch(NamedTuple):
    positions: Positions
    actions: np.ndarray
    log_chances: Tensor
    advantages: Tensor
    returns: Tensor


class PPOLearner(EpisodeLearner):
    """Its games come in groups of `repeats`. The first of each group plays on as usual. The others
    play its turns again with other dice, so one pass of the network serves many moves."""

    Config = OwnPPOConfig
    given = "rewards, and each move's points"
    saved_parts = ("_acting", "_seconds")  # no resume needs these
    network: ActorCritic

    @staticmethod
    def make_policy(config: OwnPPOConfig) -> MovePolicy:
        return move_policy(config)

    def build(self) -> None:
        config, policy = self.config, self.make_policy(self.config)
        is_on_cpu = torch.device(config.device).type == "cpu"
        self.policy, self.network = policy, ActorCritic(policy, is_on_cpu).to(config.device)
        groups = [{"params": list(part.parameters())} for part in (policy, self.network.critic)]
        self.optimizer = make_optimizer(config, groups, bases_every=40, eps=1e-5, fused=True)
        # Each step may meet two new positions a game: the one reached, and the one gone back to.
        self._acting = Acting(self.network, config.n_envs * (2 * config.n_steps + 1))
        slots = np.arange(config.n_envs)
        self._leaders = slots - slots % config.games_per_turn  # each game's group's first
        self._is_repeat = slots != self._leaders
        self._seconds = {"environment": 0.0}

    def advance(self) -> dict[str, float]:
        start, self._seconds["environment"] = time.perf_counter(), 0.0
        stop = min(self.steps + _STEPS_PER_ADVANCE, self.config.steps)
        while self.steps < stop:
            figures = self.update(self.rollout())
        share = self._seconds["environment"] / (time.perf_counter() - start)
        return figures | {"time/environment_share": share}

    def rollout(self) -> Rollout:
        """Play `n_steps` moves in every game.

        `acting` draws the moves. It keeps each distinct input of the network for the update, and a
        position's `place` says which of those is its own. `step` is `play` in NumPy.
        """
        n_envs, acting, steps = self.config.n_envs, self._acting, []
        acting.begin()
        drawn = acting.draw(rows := self.episodes.observe())
        for _ in range(self.config.n_steps):
            places, actions, log_chances, values = (part[:n_envs] for part in drawn)
            start = time.perf_counter()
            reached, rewards, done = self.step(actions)
            # A repeat whose turn is over goes back to its leader's card. The position that it
            # reached is not played on, but is still valued, as the last rows of the next draw.
            is_cut = self._is_repeat & (actions >= FIRST_SCORE)
            cut = np.flatnonzero(is_cut)
            next_rows = self.repeat_turns(self._leaders[cut], cut) if len(cut) else reached
            self._seconds["environment"] += time.perf_counter() - start
            drawn = acting.draw(np.vstack([next_rows, reached.take(cut, 0)]))
            next_values = drawn.values[:n_envs].copy()
            next_values[cut] = drawn.values[n_envs:]
            outcome = (rewards, next_values * ~done, ~(done | is_cut))
            steps.append((rows, places, actions, log_chances, values, *outcome))
            rows = next_rows
        all_rows, all_places, *arrays = map(np.stack, zip(*steps, strict=True))
        positions = Positions(
            all_rows.reshape(all_places.size, -1), acting.inputs, all_places.ravel()
        )
        return Rollout(positions, *arrays)

    def advantages(self, rollout: Rollout) -> np.ndarray:
        """[n_steps, n_envs]: generalized advantage estimates."""
        gamma, gae_lambda = self.config.gamma, self.config.gae_lambda
        advantages = rollout.rewards + gamma * rollout.next_values - rollout.values
        for step in reversed(range(len(advantages) - 1)):
            advantages[step] += gamma * gae_lambda * rollout.goes_on[step] * advantages[step + 1]
        return advantages

    def loss(self, batch: Batch) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss, and its parts under the names that stable-baselines3 logs."""
        config, clip = self.config, self.config.clip_range
        log_chances, entropies, action_values = self.network(batch.positions, batch.actions)
        advantages = batch.advantages
        if len(advantages) > 1:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        log_ratios = log_chances - batch.log_chances
        ratios = log_ratios.exp()
        clipped = ratios.clamp(1 - clip, 1 + clip)
        policy_loss = -torch.min(advantages * ratios, advantages * clipped).mean()
        # The critic learns the value of the move that was played, and so of every move in time.
        value_loss = torch.nn.functional.mse_loss(action_values, batch.returns)
        entropy_loss = -entropies.mean()
        entropy_weight = self.between(config.entropy_start, config.entropy_end)
        loss = policy_loss + config.value_weight * value_loss + entropy_weight * entropy_loss
        with torch.no_grad():
            return loss, {
                "loss": loss,
                "policy_gradient_loss": policy_loss,
                "value_loss": value_loss,
                "entropy_loss": entropy_loss,
                "approx_kl": (ratios - 1 - log_ratios).mean(),
                "clip_fraction": (ratios != clipped).float().mean(),
            }

    def update(self, rollout: Rollout) -> dict[str, float]:
        """Take a step of the optimizer on each batch. Returns the figures to log."""
        config, advantages = self.config, self.advantages(rollout)
        returns = advantages + rollout.values
        targets = np.stack([rollout.log_chances, advantages, returns]).reshape(3, -1)
        rates = [self._rate_schedule.rate(self.steps - advantages.size)] * 2
        if config.init:
            rates = list(self._rate_schedule.with_critic_first(self.steps))
        for group, rate in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = rate
        weights, parts = list(self.network.parameters()), []
        for which in (each for _ in range(config.n_epochs) for each in self._batches()):
            known = torch.as_tensor(targets.take(which, 1), device=config.device)
            batch = Batch(rollout.positions.take(which), rollout.actions.take(which), *known)
            loss, figures = self.loss(batch)
            self.optimizer.zero_grad()
            loss.backward()
            if not torch.nn.utils.clip_grad_norm_(weights, _MAX_GRAD_NORM, foreach=True).isfinite():
                raise FloatingPointError  # the run then stops, and keeps its last checkpoint
            self.optimizer.step()
            parts.append(torch.stack(list(figures.values())).detach())
        logged = dict(zip(figures, torch.stack(parts).mean(0).tolist(), strict=True))
        logged["explained_variance"] = float(1 - advantages.var() / (returns.var() + 1e-12))
        logged |= {"learning_rate": rates[0], "clip_range": config.clip_range}
        return {f"train/{name}": value for name, value in logged.items()}

    def _batches(self) -> list[np.ndarray]:
        """A rollout's moves, split at random. A group's stay together, to share their passes."""
        n_envs, n_steps = self.config.n_envs, self.config.n_steps
        # Each group takes a random rank, and each slot stands for its moves in all the steps.
        slots = np.random.permutation(n_envs)[self._leaders].argsort(kind="stable")
        moves = (slots[:, None] + n_envs * np.arange(n_steps)).ravel()
        return np.array_split(moves, -(-len(moves) // self.config.batch_size))
