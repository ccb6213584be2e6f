"""Two-player Yatzy (13 boxes, forced joker) on a compiled engine, with its environments."""

from typing import TYPE_CHECKING, Any

import gymnasium

from yatzy_env.actions import Move
from yatzy_env.card import Card
from yatzy_env.dice import KEEPS, ROLL_CHANCES, ROLLS
from yatzy_env.errors import AgentError, IllegalActionError, YatzyError
from yatzy_env.games import Games
from yatzy_env.position import Position
from yatzy_env.rows import action_masks
from yatzy_env.rules import BOXES

if TYPE_CHECKING:
    from yatzy_env.aec import YatzyAEC

__all__ = [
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
    "YatzyError",
    "action_masks",
    "aec_env",
]

gymnasium.register(
    "Yatzy-v0",
    entry_point="yatzy_env.single:YatzyEnv",
    vector_entry_point="yatzy_env.vector:YatzyVectorEnv",
)
gymnasium.register(
    "YatzyDuel-v0",
    entry_point="yatzy_env.single:YatzyDuelEnv",
    vector_entry_point="yatzy_env.vector:YatzyDuelVectorEnv",
)


def aec_env(**kwargs: Any) -> "YatzyAEC":
    """The PettingZoo environment, in which the caller plays both seats."""
    from yatzy_env.aec import YatzyAEC

    return YatzyAEC(**kwargs)


def __getattr__(name: str) -> Any:
    if name == "sb3":  # on first use, because it imports torch
        import importlib

        return importlib.import_module("yatzy_env.sb3")
    raise AttributeError(f"module 'yatzy_env' has no attribute {name!r}")
