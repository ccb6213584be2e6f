"""MaskablePPO from sb3-contrib, on the network of `ppo`. It is that learner's baseline."""

from typing import Any

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from yatzy_agents.graphs.moves import MoveHead, MovePolicy
from yatzy_agents.learners.on_sb3 import RewardsLearner, move_policy
from yatzy_agents.learners.settings import PPOConfig

_MASKED_LOGIT = -1e8


class ActorCritic(MaskableActorCriticPolicy):
    """Reads rows. The critic values each move, and a position as the policy's mean of those.

    The masks are worked out from the rows, since the critic needs them where SB3 passes none.
    """

    def __init__(
        self, *args: Any, config: PPOConfig, make_policy: Any = move_policy, **kwargs: Any
    ) -> None:
        self._config, self._make_policy = config, make_policy
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        self.actor = self._make_policy(self._config)
        self.critic = MoveHead(self.actor.hidden_width, rules=self.actor.rules)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _judge(self, rows: Any) -> tuple[Tensor, Tensor, Tensor]:
        """The actions' log-chances and chances [n, actions], and the positions' values [n, 1]."""
        reading = self.actor.reader(rows.long())
        inputs, entry, gains = self.actor.inputs(reading)
        hidden = self.actor.body(inputs)
        logits = torch.where(reading.mask, self.actor.head(hidden, entry, gains), _MASKED_LOGIT)
        log_chances = logits.log_softmax(1)
        chances = logits.softmax(1)
        values = (chances.detach() * self.critic(hidden, entry, gains)).sum(1, keepdim=True)
        if not values.isfinite().all():
            raise FloatingPointError
        return log_chances, chances, values

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        log_chances, chances, values = self._judge(obs)
        running = chances.cumsum(1)
        drawn = torch.rand(len(obs), 1).to(running) * running[:, -1:] * (1 - 1e-6)
        actions = (chances if deterministic else (running > drawn).byte()).argmax(1)
        return actions, values, log_chances.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> Any:
        log_chances, chances, values = self._judge(obs)
        return (
            values,
            log_chances.gather(1, actions[:, None])[:, 0],
            -(chances * log_chances).sum(1),
        )

    def predict_values(self, obs: Any) -> Tensor:
        return self._judge(obs)[2]


class MaskablePPOLearner(RewardsLearner):
    Config = PPOConfig

    @staticmethod
    def make_policy(config: PPOConfig) -> MovePolicy:
        return move_policy(config)

    def make_model(self, **common: Any) -> MaskablePPO:
        config: PPOConfig = self.config
        model: Any = MaskablePPO(
            ActorCritic,
            n_steps=config.n_steps,
            batch_size=min(config.batch_size, config.n_envs * config.n_steps),
            n_epochs=config.n_epochs,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            vf_coef=config.value_weight,
            policy_kwargs={"config": config, "make_policy": self.make_policy},
            **common,
        )
        self.policy = model.policy.actor
        return model

    def critic_for_init(self) -> torch.nn.Module:
        return self.model.policy.critic

    def set_schedules(self) -> None:
        self.model.ent_coef = self.between(self.config.entropy_start, self.config.entropy_end)
