"""The seeds of a measure: that of its dice, that of a user's bot, and an agent's in each game."""

import hashlib
import secrets
from typing import Any

import numpy as np

from yatzy_agents.bots.user_code import is_ours
from yatzy_env.rules.dice import as_seed

_GOLDEN = 0x9E3779B97F4A7C15  # spreads seeds far apart, so that their games share none


def drawn_seed() -> int:
    """Too large for a bot to find by trying, and still exact as a JavaScript number."""
    return secrets.randbits(53)


def seed_for_bots(seed: int, first_game: int | None = None) -> int:
    """It follows from the dice's seed, but does not give that away. Any library takes its size."""
    batch = "" if first_game is None else f" {first_game}"
    digest = hashlib.sha256(f"bot {as_seed(seed)}{batch}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


def draws_its_moves(agent: Any) -> bool:
    """Whether it is one of ours whose action is a hash of its seed and the row."""
    return hasattr(agent, "act_with") and is_ours(agent.act)


def act_in_games(agent: Any, rows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The actions of an agent that draws its moves, with a seed for each game's number.

    With one seed, all games would share their opening mistakes, and a measure would be of that
    seed rather than of the agent. The two games of a deal share their seed, as they do their dice.
    """
    return agent.act_with(rows, numbers.view(np.uint64) + np.uint64(agent.seed * _GOLDEN % 2**64))
