"""The engine as a stable-baselines3 `VecEnv`."""

import os
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from yatzy_env.engine.advancing import AT_ONCE
from yatzy_env.envs.duels import DuelEpisodes, HasOpponent
from yatzy_env.envs.episodes import Episodes
from yatzy_env.envs.vector_attributes import HasSlotAttributes
from yatzy_env.errors import YatzyError, one_of
from yatzy_env.text import rendering

try:
    from stable_baselines3.common.monitor import Monitor, ResultsWriter
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices
except ModuleNotFoundError as error:
    message = 'yatzy_env.sb3 needs the train extra: in the project, run pip install ".[train]"'
    raise ModuleNotFoundError(message, name=error.name) from error

_SOLO_RESULTS = ("total", "upper_bonus", "yatzy", "illegal_action")


class _Monitor:
    """What SB3's `Monitor` tells of each episode, for a whole batch."""

    def __init__(self, n: int) -> None:
        self.returns, self.lengths = np.zeros(n), np.zeros(n, np.int64)
        self.start = time.time()
        self.keywords: tuple[str, ...] = ()
        self.writer: ResultsWriter | None = None

    def episode(self, slot: int, info: dict[str, Any]) -> dict[str, Any]:
        seconds = round(time.time() - self.start, 6)
        episode = {"r": self.returns.item(slot), "l": self.lengths.item(slot), "t": seconds}
        episode |= {key: info[key] for key in self.keywords}
        self.returns[slot] = self.lengths[slot] = 0
        if self.writer:
            self.writer.write_row(episode)
        return episode


class YatzyVecEnv(HasSlotAttributes, VecEnv):
    """`Yatzy-v0` as a stable-baselines3 `VecEnv`. Get one from `make_vec_env`.

    All its games share one engine. It reports episodes as if each game had a `Monitor`.
    """

    def __init__(self, episodes: Episodes, render_mode: str | None = None) -> None:
        self.episodes, self.num_envs = episodes, len(episodes.games)
        self.render_mode = rendering.checked_mode(render_mode)
        super().__init__(self.num_envs, episodes.observation_space(), episodes.action_space())
        self.metadata = dict(rendering.METADATA)
        self._monitor = _Monitor(self.num_envs)

    def reset(self) -> np.ndarray:
        episodes, options = self.episodes, self._options
        if any(each != options[0] for each in options):
            episodes.reset_each(self._seeds[0], options)
        else:
            episodes.reset(self._seeds[0], options[0])
        self._reset_seeds()
        self._reset_options()
        self._monitor.returns[:] = self._monitor.lengths[:] = 0
        observations, masks = episodes.view()
        self.reset_infos = [{"action_mask": mask} for mask in masks]
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, masks, rewards, endings = self.episodes.advance(self._actions, AT_ONCE)
        self._monitor.returns += rewards
        self._monitor.lengths += 1
        infos: list[dict[str, Any]] = [
            {"action_mask": mask, "TimeLimit.truncated": False} for mask in masks
        ]
        if endings.results:
            ended = endings.terminated.nonzero()[0]
            last = self.episodes.last_observations(endings)
            results = {key: values[ended].tolist() for key, values in endings.results.items()}
            for j, slot in enumerate(ended.tolist()):
                info = infos[slot]
                info |= {key: values[j] for key, values in results.items()}
                info["terminal_observation"] = last[slot].copy()
                info["episode"] = self._monitor.episode(slot, info)
                self.reset_infos[slot] = {"action_mask": masks[slot].copy()}
        if self.render_mode == "human":
            self.render()
        return observations, rewards.astype(np.float32), endings.terminated, infos

    def close(self) -> None:
        if self._monitor.writer:
            self._monitor.writer.close()

    def get_images(self) -> Sequence[np.ndarray]:
        return [rendering.image(self.episodes.games, slot) for slot in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        mode = mode or self.render_mode
        if mode in ("ansi", "human"):
            return rendering.render(self.episodes.games, 0, mode)
        return super().render(mode)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        chosen = list(self._get_indices(indices))
        if self._slots.has(attr_name):
            return self._slots.get(attr_name, chosen)
        return [getattr(self, attr_name)] * len(chosen)

    def has_attr(self, attr_name: str) -> bool:
        return self._slots.has(attr_name) or hasattr(self, attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        chosen = list(self._get_indices(indices))
        self._slots.set(attr_name, chosen, [value] * len(chosen))

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        chosen = self._get_indices(indices)
        if self._slots.has(method_name):
            return self._slots.call(method_name, chosen, *args, **kwargs)
        method = getattr(self, method_name)
        self._slots.require_all(method_name, chosen)
        return [method(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]


class YatzyDuelVecEnv(HasOpponent, YatzyVecEnv):
    """`YatzyDuel-v0` as a `VecEnv`. `env_method("set_opponent", agent)` replaces the opponent."""


def make_vec_env(
    env_id: str = "Yatzy-v0",
    n_envs: int = 1,
    seed: int | None = None,
    render_mode: str | None = None,
    *,
    start_index: int = 0,
    monitor_dir: str | os.PathLike[str] | None = None,
    monitor_kwargs: dict[str, Any] | None = None,
    env_kwargs: dict[str, Any] | None = None,
    **kwargs: Any,
) -> YatzyVecEnv:
    """A batch of `Yatzy-v0` or `YatzyDuel-v0`, with the arguments of SB3's function of this name.

    The environment's own arguments may also be given directly. Those that need an object for each
    environment, such as `wrapper_class`, are refused.
    """
    name = env_id.removeprefix("yatzy_env:") if isinstance(env_id, str) else env_id
    if name == "YatzySelfPlay-v0":
        raise YatzyError(
            "stable-baselines3 takes all moves for one player's, so it cannot learn from "
            "YatzySelfPlay-v0: use YatzyDuel-v0, with opponent=yatzy_agents.from_sb3(model)"
        )
    one_of("env_id", name, ("Yatzy-v0", "YatzyDuel-v0"))
    monitoring = dict(monitor_kwargs or {})
    keywords = tuple(monitoring.pop("info_keywords", ()))
    for argument in ("wrapper_class", "wrapper_kwargs", "vec_env_cls", "vec_env_kwargs"):
        if kwargs.pop(argument, None):
            raise _needs_single_environments(argument, name)
    for argument in monitoring:
        raise _needs_single_environments(f"the monitor's {argument}", name)
    settings: dict[str, Any] = kwargs | ({"render_mode": render_mode} if render_mode else {})
    for twice in settings.keys() & (env_kwargs or {}):
        raise YatzyError(f"'{twice}' is given directly and in env_kwargs: give it once")
    settings |= env_kwargs or {}
    render_mode = settings.pop("render_mode", None)
    env: YatzyVecEnv
    if name == "Yatzy-v0":
        env, results = YatzyVecEnv(Episodes(n_envs, **settings), render_mode), _SOLO_RESULTS
    else:
        env = YatzyDuelVecEnv(DuelEpisodes(n_envs, **settings), render_mode)
        results = (*_SOLO_RESULTS, "opponent_total", "seat")  # type: ignore[assignment]
    for keyword in keywords:
        one_of("each of info_keywords", keyword, results)
    env._monitor.keywords = keywords
    if monitor_dir is not None:
        header = {"t_start": env._monitor.start, "env_id": name}
        path = os.path.join(monitor_dir, str(start_index))  # noqa: PTH118
        env._monitor.writer = ResultsWriter(path, header, keywords)  # type: ignore[arg-type]
    if seed is not None:
        env.seed(seed)
        env.action_space.seed(seed + start_index)
    return env


def _needs_single_environments(argument: str, name: str) -> YatzyError:
    return YatzyError(
        f"{argument} needs an object for each environment, and this batch is one engine: "
        f'use stable_baselines3.common.env_util.make_vec_env("yatzy_env:{name}", ...)'
    )
