"""What the stable-baselines3 learners share: their environment, network, schedule and state."""

import time
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnvWrapper

from yatzy_agents.learners.episodes import EpisodeLearner
from yatzy_agents.learners.episodes import move_policy as move_policy
from yatzy_agents.learners.optimizers import make_optimizer
from yatzy_agents.learners.settings import RewardsConfig
from yatzy_env.sb3 import YatzyVecEnv

_STEPS_PER_ADVANCE = 16_384


class _LearnersGames(VecEnvWrapper):
    """Steps through the learner, which sees to the rewards, and times the environment."""

    def __init__(self, learner: EpisodeLearner) -> None:
        super().__init__(YatzyVecEnv(learner.episodes))
        self.learner, self.seconds = learner, 0.0

    def reset(self) -> Any:
        return self.learner.episodes.observe()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        start = time.perf_counter()
        rows, rewards, done = self.learner.step(self._actions)
        self.seconds += time.perf_counter() - start
        return rows, rewards, done, [{}] * self.num_envs

    def env_method(self, *args: Any, **kwargs: Any) -> Any:
        start = time.perf_counter()
        answer = self.venv.env_method(*args, **kwargs)
        self.seconds += time.perf_counter() - start
        return answer


class RewardsLearner(EpisodeLearner):
    """A subclass implements `make_policy`, `make_model` and `set_schedules`."""

    Config: Any = RewardsConfig
    given = "rewards, and each move's points"
    saved_parts: tuple[str, ...] = ("env", "model", "_rates_hook")

    def __init__(self, config: RewardsConfig) -> None:
        super().__init__(config)
        self.model._last_obs = self.env.reset()
        self.model._last_episode_starts = np.ones(config.n_envs, bool)

    def build(self) -> None:
        config, self.env = self.config, _LearnersGames(self)
        self.model = self.make_model(
            env=self.env,
            learning_rate=lambda _: self.scheduled_rate(),
            gamma=config.gamma,
            seed=config.seed,
            device=config.device,
        )
        self.model.set_logger(Logger(None, []))
        self.network = policy = self.model.policy
        if config.optimizer == "soap":  # or else the algorithm's own Adam stays
            policy.optimizer = make_optimizer(config, policy.optimizer.param_groups[0]["params"])
        self.optimizer = policy.optimizer
        if config.init and (critic := self.critic_for_init()):
            self._add_group(critic)

    def critic_for_init(self) -> torch.nn.Module | None:
        """The part of `network` that values positions, and has no say in the moves. With `init`
        it learns at a rate of its own, and at first alone."""
        return None

    def _add_group(self, critic: torch.nn.Module) -> None:
        own, (group,) = list(critic.parameters()), self.optimizer.param_groups
        group["params"] = [each for each in group["params"] if not any(each is x for x in own)]
        self.optimizer.add_param_group({"params": own})
        self._rates_hook = self.optimizer.register_step_pre_hook(self._set_rates)

    def _set_rates(self, *_: Any) -> None:
        """Just before each step, since SB3 gives all groups one rate."""
        of_policy, of_critic = self.optimizer.param_groups
        of_policy["lr"], of_critic["lr"] = self._rate_schedule.with_critic_first(self.steps)

    def without_critic_for_init(self) -> None:
        """Undo `critic_for_init`, for a stored run that began with `init` and no such critic."""
        self._rates_hook.remove()
        self.optimizer.param_groups.pop()
        self.optimizer.param_groups[0]["params"] = list(self.network.parameters())

    def make_model(self, **common: Any) -> Any:
        """The algorithm. This also sets `self.policy`."""
        raise NotImplementedError

    def set_schedules(self) -> None:
        raise NotImplementedError

    def advance(self) -> dict[str, float]:
        start, self.env.seconds = time.perf_counter(), 0.0
        self.set_schedules()
        steps = min(_STEPS_PER_ADVANCE, self.config.steps - self.steps)
        self.model.learn(steps, reset_num_timesteps=False, log_interval=None)
        figures = {name: float(value) for name, value in self.model.logger.name_to_value.items()}
        figures.pop("train/n_updates", None)
        return figures | {
            "time/environment_share": self.env.seconds / (time.perf_counter() - start)
        }

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | {"episode_starts": self.model._last_episode_starts}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if len(state["optimizer"]["param_groups"]) < len(self.optimizer.param_groups):
            self.without_critic_for_init()
        super().load_state_dict(state)
        self.model.num_timesteps = self.steps
        self.model._last_obs = self.env.reset()
