"""Asks any kind of agent for its moves in the games of a measure."""

from typing import Any

import numpy as np

from yatzy_agents.bots.external import FileBot
from yatzy_agents.bots.seeds import act_in_games, draws_its_moves
from yatzy_env import Games
from yatzy_env.envs.agent import Agent, ask


class _InGames:
    def __init__(self, agent: Any, numbers: np.ndarray) -> None:
        self._agent, self._numbers = agent, numbers

    def act(self, rows: np.ndarray) -> np.ndarray:
        numbers = self._numbers[: len(rows)]  # after a failure, `ask` tries fewer rows
        if isinstance(self._agent, FileBot):
            return self._agent.act(rows, numbers)
        if draws_its_moves(self._agent):
            return act_in_games(self._agent, rows, numbers)
        return self._agent.act(rows)


def actions_in(agent: Agent, games: Games, which: np.ndarray, name: str) -> np.ndarray:
    """As `ask`, but an agent of ours that draws its moves has a seed of its own in each game."""
    return ask(_InGames(agent, games.numbers[which]), games, which, name)


def think_ahead(agent: Agent, games: Games, which: np.ndarray) -> None:
    """A bot in its own process begins on the next `actions_in`, while the caller works on."""
    if isinstance(agent, FileBot):
        agent.think_about(games.rows(which), games.numbers[which])
