"""Yatzy for one or two players, under several rule sets, on a compiled engine."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from yatzy_env.engine.games import Games
from yatzy_env.engine.masks import action_masks
from yatzy_env.engine.observing import observations
from yatzy_env.engine.outcomes import outcomes
from yatzy_env.errors import AgentError, IllegalActionError, YatzyError
from yatzy_env.rules import DEFAULT, Rules
from yatzy_env.rules.actions import ACTION_KEEP
from yatzy_env.rules.dice import KEEPS, ROLL_CHANCES, ROLLS
from yatzy_env.text.card import Card
from yatzy_env.text.move import Move
from yatzy_env.text.position import Position

if TYPE_CHECKING:
    from yatzy_env.envs.aec import YatzyAEC

__all__ = [
    "ACTION_KEEP",
    "BOXES",
    "KEEPS",
    "ROLLS",
    "ROLL_CHANCES",
    "AgentError",
    "Card",
    "Games",
    "IllegalActionError",
    "Move",
    "Position",
    "Rules",
    "YatzyError",
    "action_masks",
    "aec_env",
    "observations",
    "outcomes",
]
#: Those of the default rules.
BOXES = DEFAULT.boxes

gymnasium.register(
    "Yatzy-v0",
    entry_point="yatzy_env.envs.single:YatzyEnv",
    vector_entry_point="yatzy_env.envs.vector:YatzyVectorEnv",
)
gymnasium.register(
    "YatzyDuel-v0",
    entry_point="yatzy_env.envs.single:YatzyDuelEnv",
    vector_entry_point="yatzy_env.envs.vector:YatzyDuelVectorEnv",
)
gymnasium.register(
    "YatzySelfPlay-v0",
    entry_point="yatzy_env.envs.single:YatzySelfPlayEnv",
    vector_entry_point="yatzy_env.envs.vector:YatzySelfPlayVectorEnv",
)


def aec_env(**kwargs: Any) -> "YatzyAEC":
    """Make the PettingZoo environment, in which the caller plays both seats.

    It takes the arguments of `Yatzy-v0`, except for `info_keys`.
    """
    from yatzy_env.envs.aec import YatzyAEC

    return YatzyAEC(**kwargs)


def __getattr__(name: str) -> Any:
    """`yatzy_env.sb3` imports torch, so it is loaded on first use."""
    if name == "sb3":
        return importlib.import_module("yatzy_env.sb3")
    raise AttributeError(f"module 'yatzy_env' has no attribute {name!r}")
