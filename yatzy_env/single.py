"""The Gymnasium environments of one game."""

import operator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from yatzy_env import engine, features, rendering
from yatzy_env.actions import N_ACTIONS
from yatzy_env.episodes import DuelEpisodes, Episodes, HasOpponent
from yatzy_env.errors import YatzyError, shown
from yatzy_env.position import Position

_ONLY = np.zeros(1, np.int64)


def as_action(action: Any) -> int:
    """A whole number as a machine integer. One that is far out of range stays out of range."""
    try:
        number = operator.index(action)
    except TypeError:
        raise YatzyError(f"an action is a whole number from 0 to 43, not {shown(action)}") from None
    return number if -(2**63) <= number < 2**63 else -1


class YatzyEnv(gymnasium.Env[np.ndarray, Any]):
    """`Yatzy-v0`: one card, played alone.

    Observation: float32 [72], or the row with `observation="position"`.
    Action: `Discrete(44)`. The mask is `action_masks()`, and `info["action_mask"]` as int8.
    Reward: what the card's total gained, bonuses included.
    End: after 13 boxes, or with a reward of 0 after an illegal action.

    `Episodes` lists the other arguments.
    """

    metadata = rendering.METADATA
    _episodes_class: type[Episodes] = Episodes

    def __init__(self, render_mode: str | None = None, **kwargs: Any) -> None:
        self.render_mode = rendering.checked_mode(render_mode)
        self.episodes = self._episodes_class(1, **kwargs)
        self.observation_space = self.episodes.observation_space()
        self.action_space = spaces.Discrete(N_ACTIONS)
        self._fused = False

    @property
    def position(self) -> Position:
        return self.episodes.games.position()

    def action_masks(self) -> np.ndarray:
        return self.episodes.games.masks()[0]

    def reseed(self, seed: int) -> None:
        """Keep the position and replace the dice to come, so that a search cannot see them."""
        self.episodes.games.reseed(seed)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.episodes.reset(seed, options)
        self._fused = self.episodes.can_fuse
        return self._view()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        action, games = as_action(action), self.episodes.games
        gain = engine.ILLEGAL
        if self._fused:  # the common case, in one call of a kernel
            out = np.empty((1, features.SOLO_FEATURES), np.float32)
            masks = np.empty((1, N_ACTIONS), np.int8)
            gain, done = features.play_and_observe(games.state, games.cards, action, out, masks)
            if gain != engine.ILLEGAL and not done and self.render_mode != "human":
                return out[0], float(gain), False, False, {"action_mask": masks[0]}
        if gain == engine.ILLEGAL:
            gain = self.episodes.step([action])[0]
        observation, info = self._view()
        done = bool(games.done[0])
        if done:
            info |= {key: value.item() for key, value in self.episodes.summary(_ONLY).items()}
        return observation, float(gain), done, False, info

    def render(self) -> Any:
        return rendering.render(self.episodes.games, 0, self.render_mode)

    def _view(self) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        return self.episodes.observe()[0], {"action_mask": self.action_masks().view(np.int8)}


class YatzyDuelEnv(HasOpponent, YatzyEnv):
    """`YatzyDuel-v0`: one seat against an opponent, whose turns happen inside `step`.

    Observation: float32 [93], which extends the solo one, or the row.
    Action: as solo.
    Reward: +1, 0 or -1 at the end.
    End: when both cards are full, or with a reward of -1 after an illegal action.

    `DuelEpisodes` lists the other arguments.
    """

    _episodes_class = DuelEpisodes
