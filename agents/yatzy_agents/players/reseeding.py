"""Gives an agent that draws its moves a seed of its own in each game.

Its action is a hash of its seed and the row. With one seed, all games would share their opening
mistakes, and a measure would be of that seed rather than of the agent.
"""

from typing import Any

import numpy as np

from yatzy_env import Games
from yatzy_env.envs.agent import Agent, ask


class Reseeded:
    """`agent` has `act_with(rows, seeds)`."""

    def __init__(self, agent: Any) -> None:
        self.agent, self.rules = agent, agent.rules

    def act(self, rows: np.ndarray) -> np.ndarray:
        return self.agent.act(rows)


def actions_in(agent: Agent, games: Games, which: np.ndarray, name: str) -> np.ndarray:
    """As `ask`. The two games of a deal share their seed, as they do their dice."""
    if not isinstance(agent, Reseeded):
        return ask(agent, games, which, name)
    spread = np.uint64(agent.agent.seed * 0x9E3779B97F4A7C15 % 2**64)  # far from other seeds' games
    return agent.agent.act_with(games.rows(which), games.numbers[which].view(np.uint64) + spread)
