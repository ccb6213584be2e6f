"""What an agent is, how its answers are checked, and the duel's default opponent."""

from typing import Any, Protocol

import numpy as np

from yatzy_env.errors import AgentError
from yatzy_env.games import Games
from yatzy_env.position import Position
from yatzy_env.rows import action_masks, as_seed, draw_actions


class Agent(Protocol):
    def act(self, rows: np.ndarray) -> np.ndarray:
        """One action for each row: int [n, 34] -> int [n]."""


class RandomAgent:
    """Picks uniformly among the legal moves."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = int(as_seed(seed))

    def act(self, rows: np.ndarray) -> np.ndarray:
        return draw_actions(action_masks(rows), rows, self.seed)


def ask(agent: Agent, games: Games, which: np.ndarray, name: str) -> np.ndarray:
    """An agent's legal actions for these slots. Any failure is told with its name and position."""
    try:
        answer = agent.act(games.rows(which))
    except Exception as error:
        position = Position.from_row(_failing_row(agent, games.rows(which)))
        reason = " ".join(f"{type(error).__name__}: {error}".split())
        raise AgentError(f"agent {name} raised {reason} in {position}").by(name) from error
    actions = _as_array(answer)
    if actions.shape != which.shape or actions.dtype.kind not in "iu":
        raise AgentError(
            f"agent {name} must return integers of shape [{len(which)}], not {actions.dtype} "
            f"{list(actions.shape)}, for the batch that starts with {games.position(which[0])}"
        ).by(name)
    if illegal := games.why_illegal(actions, which):
        raise AgentError(f"agent {name} returned {illegal}").by(name)
    return actions.astype(np.int64, copy=False)


def _as_array(answer: Any) -> np.ndarray:
    try:
        return np.asarray(answer)
    except (ValueError, TypeError, RuntimeError):  # ragged, or a tensor that NumPy cannot read
        return np.asarray(None)


def _failing_row(agent: Agent, rows: np.ndarray) -> np.ndarray:
    """Halve a batch that made an agent raise, down to the row that does."""
    while len(rows) > 1:
        first, second = np.array_split(rows, 2)
        try:
            agent.act(first.copy())
            rows = second
        except Exception:
            rows = first
    return rows[0]
