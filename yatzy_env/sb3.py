"""The engine as a stable-baselines3 `VecEnv`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from yatzy_env import rendering
from yatzy_env.actions import N_ACTIONS
from yatzy_env.episodes import DuelEpisodes, Episodes, HasOpponent
from yatzy_env.errors import YatzyError, one_of

try:
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices
except ModuleNotFoundError as error:
    message = 'yatzy_env.sb3 needs the train extra: in the project, run pip install ".[train]"'
    raise ModuleNotFoundError(message, name=error.name) from error


class YatzyVecEnv(VecEnv):
    """All games share one engine, so an attribute or method is the same for all of them."""

    def __init__(self, episodes: Episodes, render_mode: str | None = None) -> None:
        self.episodes = episodes
        self.render_mode = rendering.checked_mode(render_mode)
        space = episodes.observation_space()
        super().__init__(len(episodes.games), space, spaces.Discrete(N_ACTIONS))
        self.metadata = dict(rendering.METADATA)

    def action_masks(self) -> np.ndarray:
        return self.episodes.games.masks()

    def reset(self) -> np.ndarray:
        self.episodes.reset(self._seeds[0], self._options[0])
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos()
        return self.episodes.observe()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        episodes = self.episodes
        rewards = episodes.step(self._actions).astype(np.float32)
        dones = episodes.games.done
        ended = np.flatnonzero(dones)
        final: dict[str, Any] = {}
        if len(ended):
            final = {key: values.tolist() for key, values in episodes.summary(ended).items()}
            final["terminal_observation"] = episodes.observe(ended)
            final["TimeLimit.truncated"] = [False] * len(ended)
            episodes.next_games(ended)
        infos = self._infos()
        for j, slot in enumerate(ended):
            infos[slot] |= {key: values[j] for key, values in final.items()}
        return episodes.observe(), rewards, dones, infos

    def close(self) -> None:
        """There is nothing to release."""

    def get_images(self) -> Sequence[np.ndarray]:
        return [rendering.image(self.episodes.games, slot) for slot in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        mode = mode or self.render_mode
        if mode in ("ansi", "human"):
            return rendering.render(self.episodes.games, 0, mode)
        return super().render(mode)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(self._chosen(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(attr_name, indices)
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            return list(
                self.episodes.games.masks(None if indices is None else self._chosen(indices))
            )
        self._require_all(method_name, indices)
        return [getattr(self, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * len(self._chosen(indices))

    def _infos(self) -> list[dict[str, Any]]:
        return [{"action_mask": mask} for mask in self.action_masks().view(np.int8)]

    def _chosen(self, indices: VecEnvIndices) -> list[int]:
        return list(self._get_indices(indices))

    def _require_all(self, name: str, indices: VecEnvIndices) -> None:
        if len(set(self._chosen(indices))) != self.num_envs:
            raise YatzyError(f"'{name}' is shared by the whole batch: leave out `indices`")


class YatzyDuelVecEnv(HasOpponent, YatzyVecEnv):
    """Replace the opponent with `env_method("set_opponent", agent)`."""


def make_vec_env(
    env_id: str = "Yatzy-v0",
    n_envs: int = 1,
    seed: int | None = None,
    render_mode: str | None = None,
    **kwargs: Any,
) -> YatzyVecEnv:
    """A batch of `Yatzy-v0` or `YatzyDuel-v0`. Other arguments are those of the environment."""
    name = env_id.removeprefix("yatzy_env:")
    one_of("env_id", name, ("Yatzy-v0", "YatzyDuel-v0"))
    if name == "Yatzy-v0":
        env = YatzyVecEnv(Episodes(n_envs, **kwargs), render_mode)
    else:
        env = YatzyDuelVecEnv(DuelEpisodes(n_envs, **kwargs), render_mode)
    if seed is not None:
        env.seed(seed)
    return env
