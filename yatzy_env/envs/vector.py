"""The native Gymnasium vector environments."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from yatzy_env.engine.advancing import A_STEP_LATER, AT_ONCE, NEVER
from yatzy_env.engine.stepper import Endings
from yatzy_env.envs.duels import DuelEpisodes, HasOpponent
from yatzy_env.envs.episodes import Episodes
from yatzy_env.envs.reset import SeededByGymnasium, Seeds
from yatzy_env.envs.self_play import SelfPlayEpisodes
from yatzy_env.envs.specs import HasJsonSpec
from yatzy_env.envs.vector_attributes import HasSlotAttributes
from yatzy_env.errors import YatzyError, one_of
from yatzy_env.text import rendering

_MODES = {name: mode for mode in AutoresetMode for name in (mode.name.lower(), mode.value)}
_SAME_STEP, _DISABLED = AutoresetMode.SAME_STEP, AutoresetMode.DISABLED
_BATCHED = ("observation_space", "action_space")
_RENEW = {AutoresetMode.NEXT_STEP: A_STEP_LATER, _SAME_STEP: AT_ONCE, _DISABLED: NEVER}


def _batch_box(single: Any, n: int) -> spaces.Space:
    """As `batch_space`, whose copies of the bounds would take more memory than the games do."""
    space: Any = batch_space(single, 1)
    space._shape = (n, *single.shape)
    for name in ("low", "high", "bounded_below", "bounded_above"):
        setattr(space, name, np.broadcast_to(getattr(single, name), space.shape))
    return space


class YatzyVectorEnv(HasJsonSpec, HasSlotAttributes, VectorEnv, SeededByGymnasium):
    """`Yatzy-v0` in a batch. Environment i plays games i, i + n, and so on, of one seed.

    Given a list of seeds, each plays as a single environment does with its own.
    """

    metadata = rendering.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    _episodes_class: type[Episodes] = Episodes
    _has_own_seeds = False

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **kwargs: Any,
    ) -> None:
        self.autoreset_mode = autoreset_mode
        self.render_mode = rendering.checked_mode(render_mode)
        self.episodes = self._episodes_class(num_envs, **kwargs)
        self.num_envs, self._everyone = num_envs, np.ones(num_envs, bool)
        self.single_observation_space = self.episodes.observation_space()
        self.single_action_space = self.episodes.action_space()
        self._make_batched_spaces()

    @property
    def autoreset_mode(self) -> Any:
        return self.metadata["autoreset_mode"]

    @autoreset_mode.setter
    def autoreset_mode(self, mode: Any) -> None:
        one_of("autoreset_mode", name := getattr(mode, "value", mode), tuple(_MODES))
        self.metadata = self.metadata | {"autoreset_mode": _MODES[name]}

    @property
    def np_random_seed(self) -> Any:
        """What `reset` takes to replay these games: one seed, or a tuple after a list of them."""
        return self.get_attr("np_random_seed") if self._has_own_seeds else super().np_random_seed

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        episodes = self.episodes
        episodes.reset(self._seed_of_dice(episodes.has_begun) if seed is None else seed, options)
        if seed is not None:
            self._has_own_seeds = not isinstance(seed, int | np.integer)
            super().reset(seed=int(episodes.games.seeds[0] if self._has_own_seeds else seed))  # type: ignore[arg-type]
        observations, masks = episodes.view()
        return observations, self._info(masks)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        mode = self.metadata["autoreset_mode"]
        if mode is _DISABLED and (done := self.episodes.games.done).any():
            raise YatzyError(
                f"game {done.argmax()} is over, and autoreset is disabled: "
                'first call reset(options={"reset_mask": terminated})'
            )
        observations, masks, rewards, endings = self.episodes.advance(actions, _RENEW[mode])
        info = self._info(masks, endings.shown)
        if endings.results:
            self._add_endings(info, endings, mode)
        return observations, rewards, endings.terminated, np.zeros(self.num_envs, bool), info

    def render(self) -> Any:
        frames = self.call("render")
        return None if self.render_mode in (None, "human") else frames

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each environment's attribute, or what its method returns, as in `SyncVectorEnv`."""
        return tuple(self._slots.call(name, range(self.num_envs), *args, **kwargs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """`values` is one for all environments, or a list or tuple with one for each."""
        n = self.num_envs
        if isinstance(values, list | tuple) and len(values) != n:
            raise YatzyError(f"give '{name}' one value, or a list of {n}, not of {len(values)}")
        self._slots.set(
            name, range(n), [*values] if isinstance(values, list | tuple) else [values] * n
        )

    def __getstate__(self) -> dict[str, Any]:
        """The batched spaces would outweigh the games, so only their generators are kept."""
        state = {key: value for key, value in vars(self).items() if key != "_finished_masks"}
        return state | {name: getattr(self, name).np_random for name in _BATCHED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_batched_spaces()
        for name in _BATCHED:
            getattr(self, name).np_random.bit_generator.state = state[name].bit_generator.state

    def _make_batched_spaces(self) -> None:
        self.observation_space = _batch_box(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @functools.cached_property
    def _finished_masks(self) -> np.ndarray:
        """All true, and read-only, so that every step can give the same array."""
        return np.broadcast_to(np.int8(1), (self.num_envs, self.rules.n_actions))

    def _info(self, masks: np.ndarray, shown: np.ndarray | None = None) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"action_mask": masks, "_action_mask": self._everyone.copy()}

    def _add_endings(self, info: dict[str, Any], endings: Endings, mode: AutoresetMode) -> None:
        present, told = endings.terminated.copy(), info
        if mode is _SAME_STEP:
            info["final_info"] = told = {
                "action_mask": self._finished_masks,
                "_action_mask": present,
            }
            info["final_obs"] = self.episodes.last_observations(endings)
            info["_final_info"] = info["_final_obs"] = present
        for key, values in endings.results.items():
            if key not in told:  # self-play gives every game's seat
                told[key], told["_" + key] = values, present


class YatzyDuelVectorEnv(HasOpponent, YatzyVectorEnv):
    """`YatzyDuel-v0` in a batch. The opponent gets all the games that wait for it in one call."""

    _episodes_class = DuelEpisodes


class YatzySelfPlayVectorEnv(YatzyVectorEnv):
    """`YatzySelfPlay-v0` in a batch."""

    _episodes_class = SelfPlayEpisodes

    def _info(self, masks: np.ndarray, shown: np.ndarray | None = None) -> dict[str, Any]:
        seats = self.episodes.seat() if shown is None else shown
        return super()._info(masks) | {"seat": seats, "_seat": self._everyone.copy()}
