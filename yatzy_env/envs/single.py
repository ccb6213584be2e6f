"""The Gymnasium environments of one game."""

import operator
from typing import Any

import gymnasium
import numpy as np

from yatzy_env.envs.duels import DuelEpisodes, HasOpponent
from yatzy_env.envs.episodes import Episodes
from yatzy_env.envs.reset import SeededByGymnasium
from yatzy_env.envs.self_play import SelfPlayEpisodes
from yatzy_env.envs.specs import HasJsonSpec
from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.rules import Rules
from yatzy_env.text import rendering
from yatzy_env.text.position import Position


def as_action(action: Any) -> int:
    """A whole number as a machine integer. One that is far out of range stays out of range."""
    try:
        number = operator.index(action)
    except TypeError:
        raise YatzyError(
            f"an action is a whole number from 0 up, not {shown(action)}: "
            "env.unwrapped.position.action(move) gives a move's number"
        ) from None
    return number if -(2**63) <= number < 2**63 else -1


class YatzyEnv(HasJsonSpec, gymnasium.Env[np.ndarray, Any], SeededByGymnasium):
    """`Yatzy-v0`: one card, played alone. The sizes here are those of the default rules.

    - Observation: float32 [72]. With `observation="raw"` it is [85], and with "position" the row.
    - Action: `Discrete(44)`. The mask is `action_masks()`, and `info["action_mask"]` as int8.
    - Reward: what the card's total gained, bonuses included.
    - End: after 13 boxes, or with a reward of 0 after an illegal action.

    With `info_keys="mask"`, every `info` has just `action_mask` and `illegal_action`, since
    recorders such as Minari's need the same keys at each step. The other arguments are `rules`,
    `observation`, `on_illegal`, `start_card` and `threads`.
    """

    metadata = rendering.METADATA
    _episodes_class: type[Episodes] = Episodes

    def __init__(
        self, render_mode: str | None = None, info_keys: str = "all", **kwargs: Any
    ) -> None:
        one_of("info_keys", info_keys, ("all", "mask"))
        self._tells_results = info_keys == "all"
        self.render_mode = rendering.checked_mode(render_mode)
        self.episodes = self._episodes_class(1, **kwargs)
        self.observation_space = self.episodes.observation_space()
        self.action_space = self.episodes.action_space()

    @property
    def rules(self) -> Rules:
        return self.episodes.games.rules

    @property
    def position(self) -> Position:
        """The game as the player to move sees it."""
        return self.episodes.games.position()

    def action_masks(self) -> np.ndarray:
        """bool [actions]: one action for each legal move."""
        return self.episodes.games.masks()[0]

    def reseed(self, seed: int) -> None:
        """Keep the position and replace the dice to come, so that a search cannot see them."""
        self.episodes.games.reseed(seed)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        episodes = self.episodes
        episodes.reset(self._seed_of_dice(episodes.has_begun) if seed is None else seed, options)
        if self.render_mode == "human":
            self.render()
        observations, masks = episodes.view()
        return observations[0], self._info(masks[0], False)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        reward, done, observation, mask = self.episodes.advance_one(as_action(action))
        info = self._info(mask, done)
        if self.render_mode == "human":
            self.render()
        return observation, reward, done, False, info

    def render(self) -> Any:
        return rendering.render(self.episodes.games, 0, self.render_mode)

    def _info(self, mask: np.ndarray, done: bool) -> dict[str, Any]:
        info: dict[str, Any] = {"action_mask": mask}
        if not self._tells_results:
            info["illegal_action"] = done and self.episodes.summary()["illegal_action"]
        elif done:
            info |= self.episodes.summary()
            info.pop("outcome", None)  # a duel's reward tells it
        return info


class YatzyDuelEnv(HasOpponent, YatzyEnv):
    """`YatzyDuel-v0`: one seat against an opponent, whose turns happen inside `step`.

    - Observation: float32 [93], or [102] if raw, each of which extends the solo one; or the row.
    - Action: as in `Yatzy-v0`.
    - Reward: +1, 0 or -1 at the end.
    - End: when both cards are full, or with a reward of -1 after an illegal action.

    It also takes `opponent`, an agent or its name, which by default plays at random, and `seat`,
    which by default is drawn for each game. `set_opponent` replaces the opponent at any time.
    """

    _episodes_class = DuelEpisodes


class YatzySelfPlayEnv(YatzyEnv):
    """`YatzySelfPlay-v0`: the caller plays both seats. A seat moves up to three times in a row.

    - Observation: as in `YatzyDuel-v0`, for the seat in `info["seat"]`. That is whoever moves next,
      and in a finished game whoever moved last.
    - Action: as in `Yatzy-v0`.
    - Reward: +1, 0 or -1 at the end, for the seat that has just moved.
    - End: when both cards are full, or with a reward of -1 after an illegal action.
    """

    _episodes_class = SelfPlayEpisodes

    def _info(self, mask: np.ndarray, done: bool) -> dict[str, Any]:
        return super()._info(mask, done) | {"seat": self.episodes.seat().item()}
