"""DQN with masks. The network gives illegal actions the lowest value, so the target's maximum
never picks one, and exploration draws among legal actions only."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor

from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.graphs.policy import perceptron
from yatzy_agents.learners.on_sb3 import RewardsLearner, move_policy
from yatzy_agents.learners.settings import DQNConfig
from yatzy_env import action_masks

_OFFSET_LAYERS = (64, 64)


class MaskedValues(torch.nn.Module):
    def __init__(self, config: DQNConfig, make_policy: Any = None) -> None:
        super().__init__()
        self.policy = (make_policy or DQNLearner.make_policy)(config)
        #: With `init`: adds one value to all of a position's actions, so it changes no move.
        self.offset: torch.nn.Module | None = None

    def forward(self, rows: Tensor) -> Tensor:
        values = self.policy(rows.long())
        if self.offset is None:
            return values
        inputs, _, _ = self.policy.inputs(self.policy.reader(rows.long()))
        return values + self.offset(inputs)

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)


class MaskedDQNPolicy(DQNPolicy):
    def __init__(
        self, *args: Any, config: DQNConfig, make_policy: Any = None, **kwargs: Any
    ) -> None:
        self._config, self._make_policy = config, make_policy
        super().__init__(*args, **kwargs)

    def make_q_net(self) -> Any:
        return MaskedValues(self._config, self._make_policy)


class MaskedDQN(DQN):
    explore = 1.0

    def _sample_action(self, *_: Any, **__: Any) -> tuple[np.ndarray, np.ndarray]:
        rows: Any = self._last_obs
        with torch.no_grad():
            values = self.q_net(torch.as_tensor(rows, device=self.device))
        if not values.isfinite().all():
            raise FloatingPointError
        masks = action_masks(rows, self.policy_kwargs["config"].rules)
        at_random = (masks * (1 + np.random.random(masks.shape))).argmax(1)
        explores = np.random.random(len(rows)) < self.explore
        actions = np.where(explores, at_random, values.argmax(1).cpu().numpy())
        return actions, actions


class DQNLearner(RewardsLearner):
    Config = DQNConfig

    @staticmethod
    def make_policy(config: DQNConfig) -> MovePolicy:
        unit = (
            "expected result" if config.opponent else f"points to come, times {config.reward_scale}"
        )
        return move_policy(config, unit)

    def make_model(self, **common: Any) -> MaskedDQN:
        config: DQNConfig = self.config
        model: Any = MaskedDQN(
            MaskedDQNPolicy,
            buffer_size=config.buffer_size,
            batch_size=config.batch_size,
            learning_starts=0,
            train_freq=1,
            target_update_interval=max(config.target_interval, config.n_envs),
            replay_buffer_kwargs={"handle_timeout_termination": False},
            policy_kwargs={
                "config": config,
                "make_policy": self.make_policy,
                "optimizer_kwargs": {"fused": True},
            },
            **common,
        )
        self.policy = model.q_net.policy
        return model

    def critic_for_init(self) -> torch.nn.Module | None:
        """Solo values are points, and a duel's are results. The offset learns the difference."""
        if not isinstance(self.policy, MovePolicy):
            return None
        offset = torch.nn.Sequential(
            perceptron(self.policy.inputs.width, _OFFSET_LAYERS),
            torch.nn.Linear(_OFFSET_LAYERS[-1], 1),
        ).to(self.config.device)
        self.model.q_net.offset, self.model.q_net_target.offset = offset, copy.deepcopy(offset)
        return offset

    def without_critic_for_init(self) -> None:
        self.model.q_net.offset = self.model.q_net_target.offset = None
        super().without_critic_for_init()
        self.optimizer.param_groups[0]["params"] = list(self.policy.parameters())

    def start_from(self, policy: Mapping[str, Any], network: Mapping[str, Any] | None) -> None:
        super().start_from(policy, network)
        self.model.q_net_target.policy.load_state_dict(policy)

    def set_schedules(self) -> None:
        self.model.explore = self.between(self.config.explore_start, self.config.explore_end)

    def advance(self) -> dict[str, float]:
        return super().advance() | {"rollout/exploration_rate": self.model.explore}

    def arrays(self) -> dict[str, np.ndarray]:
        names = ("observations", "next_observations", "actions", "rewards", "dones")
        return super().arrays() | {name: getattr(self.model.replay_buffer, name) for name in names}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        buffer, calls = self.model.replay_buffer, self.steps // self.config.n_envs
        self.model._n_calls = calls
        buffer.pos, buffer.full = calls % buffer.buffer_size, calls >= buffer.buffer_size
