"""The native Gymnasium vector environments."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from yatzy_env import rendering
from yatzy_env.actions import N_ACTIONS
from yatzy_env.episodes import DuelEpisodes, Episodes, HasOpponent
from yatzy_env.errors import one_of

Step = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]
_MODES = {"next_step": AutoresetMode.NEXT_STEP, "same_step": AutoresetMode.SAME_STEP}
_MODES |= {mode.value: mode for mode in _MODES.values()}


def _batch_box(single: spaces.Box, n: int) -> spaces.Space:
    """As `batch_space`, whose copies of the bounds would take more memory than the games do."""
    space: Any = batch_space(single, 1)
    space._shape = (n, *single.shape)
    for name in ("low", "high", "bounded_below", "bounded_above"):
        setattr(space, name, np.broadcast_to(getattr(single, name), space.shape))
    return space


class YatzyVectorEnv(VectorEnv):
    """`Yatzy-v0` in a batch. Environment i plays games i, i + n, and so on, of one seed."""

    metadata = rendering.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    _episodes_class: type[Episodes] = Episodes

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **kwargs: Any,
    ) -> None:
        mode: Any = getattr(autoreset_mode, "value", autoreset_mode)
        one_of("autoreset_mode", mode, tuple(_MODES))
        self.metadata = self.metadata | {"autoreset_mode": _MODES[mode]}
        self.render_mode = rendering.checked_mode(render_mode)
        self.episodes = self._episodes_class(num_envs, **kwargs)
        self.num_envs = num_envs
        self.single_observation_space = self.episodes.observation_space()
        self.single_action_space = spaces.Discrete(N_ACTIONS)
        self.observation_space = _batch_box(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def action_masks(self) -> np.ndarray:
        return self.episodes.games.masks()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self.episodes.reset(seed, options)
        super().reset(seed=seed)
        return self._view()

    def step(self, actions: Any) -> Step:
        episodes, games = self.episodes, self.episodes.games
        same_step = self.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
        if episodes.can_fuse and not same_step:
            rewards, terminated, *view = games.step_and_observe(actions, episodes.on_illegal)
        else:
            finished = np.flatnonzero(games.done)
            rewards, view = episodes.step(actions), []
            if len(finished):
                episodes.next_games(finished)
            terminated = games.done
        ended = terminated.nonzero()[0]
        final = self._summary(ended, terminated) if len(ended) else {}
        if final and same_step:
            final = self._final(ended, terminated, final)
            episodes.next_games(ended)
        observations, info = self._view(*view)
        return observations, rewards, terminated, np.zeros(self.num_envs, bool), info | final

    def render(self) -> Any:
        games, mode = self.episodes.games, self.render_mode
        frames = tuple(rendering.render(games, slot, mode) for slot in range(self.num_envs))
        return None if mode in (None, "human") else frames

    def _view(self, *known: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observations, masks = known or (self.episodes.observe(), self.action_masks())
        present = np.ones(self.num_envs, bool)
        return observations, {"action_mask": masks.view(np.int8), "_action_mask": present}

    def _summary(self, ended: np.ndarray, terminated: np.ndarray) -> dict[str, Any]:
        info, present = {}, terminated.copy()
        for key, values in self.episodes.summary(ended).items():
            info[key], info[f"_{key}"] = np.zeros(self.num_envs, values.dtype), present
            info[key][ended] = values
        return info

    def _final(self, ended: np.ndarray, terminated: np.ndarray, summary: dict) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        observations[ended] = np.fromiter(self.episodes.observe(ended), object)
        masks = self.action_masks().view(np.int8)
        return {
            "final_obs": observations,
            "_final_obs": terminated.copy(),
            "final_info": summary | {"action_mask": masks, "_action_mask": terminated.copy()},
            "_final_info": terminated.copy(),
        }


class YatzyDuelVectorEnv(HasOpponent, YatzyVectorEnv):
    """`YatzyDuel-v0` in a batch. The opponent gets all the games that wait for it in one call."""

    _episodes_class = DuelEpisodes
