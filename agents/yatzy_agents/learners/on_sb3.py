"""What the stable-baselines3 learners share: their environment, schedule and state."""

import time
from typing import Any

import numpy as np
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnvWrapper

from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.settings import RewardsConfig
from yatzy_agents.players import load
from yatzy_env.envs.sb3 import make_vec_env

_STEPS_PER_ADVANCE = 16_384


class _Watched(VecEnvWrapper):
    """Scales the rewards, reports finished games, and times the environment."""

    def __init__(self, env: Any, scale: float, learner: Learner) -> None:
        super().__init__(env)
        self.scale, self.learner, self.seconds = scale, learner, 0.0

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        start = time.perf_counter()
        rows, rewards, dones, infos = self.venv.step_wait()
        self.seconds += time.perf_counter() - start
        for slot in np.flatnonzero(dones):
            self.learner.count_finished(infos[slot])
        return rows, rewards * self.scale, dones, infos

    def env_method(self, *args: Any, **kwargs: Any) -> Any:
        start = time.perf_counter()
        answer = self.venv.env_method(*args, **kwargs)
        self.seconds += time.perf_counter() - start
        return answer


class RewardsLearner(Learner):
    """A subclass implements `make_model` and `set_schedules`."""

    given = "rewards only"

    def __init__(self, config: RewardsConfig) -> None:
        super().__init__(config)
        duel: dict[str, Any] = (
            {"opponent": load(config.opponent, config.seed, self.rules)} if config.opponent else {}
        )
        name = "YatzyDuel-v0" if duel else "Yatzy-v0"
        env = make_vec_env(
            name,
            config.n_envs,
            observation="position",
            on_illegal="raise",
            rules=self.rules,
            **duel,
        )
        self.episodes, self.games = env.episodes, env.episodes.games
        self.env = _Watched(env, 1 if duel else config.reward_scale, self)
        self.model = self.make_model(
            env=self.env,
            learning_rate=lambda _: self.between(config.learning_rate, 0),
            gamma=config.gamma,
            seed=config.seed,
            device=config.device,
        )
        self.model.set_logger(Logger(None, []))
        self.model._last_obs = self.env.reset()
        self.model._last_episode_starts = np.ones(config.n_envs, bool)
        self.network, self.optimizer = self.model.policy, self.model.policy.optimizer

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
        self.steps = self.model.num_timesteps
        figures = {name: float(value) for name, value in self.model.logger.name_to_value.items()}
        figures.pop("train/n_updates", None)
        return figures | {
            "time/environment_share": self.env.seconds / (time.perf_counter() - start)
        }

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = super().arrays() | {"episode_starts": self.model._last_episode_starts}
        return arrays | ({"seats": self.episodes.seat()} if self.config.opponent else {})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.model.num_timesteps = self.steps
        self.model._last_obs = self.episodes.observe()
