"""What an agent is, how its answers are checked, and the duel's default opponent."""

import difflib
import os
from typing import Any, Protocol

import numpy as np

from yatzy_env.engine.games import Games
from yatzy_env.engine.masks import action_masks
from yatzy_env.engine.sampling import draw_actions
from yatzy_env.errors import AgentError
from yatzy_env.rules import NAMED, Rules, RulesLike
from yatzy_env.rules.dice import as_seed
from yatzy_env.text.position import Position


class Agent(Protocol):
    """Anything that chooses moves. If it plays only one rule set, its attribute `rules` says so."""

    def act(self, rows: np.ndarray) -> np.ndarray:
        """One action for each row: int [n, width] -> int [n]."""


class Forfeit(AgentError):
    """From an `act` that knows what went wrong, and in which of its rows if in one alone."""

    def __init__(self, reason: str, row: int | None = None) -> None:
        super().__init__(reason)
        self.row = row


class RandomAgent:
    """Picks uniformly among the legal moves. Its choice depends only on its seed and the row."""

    def __init__(self, seed: int = 0, rules: RulesLike = None) -> None:
        self.seed, self.rules = int(as_seed(seed)), Rules.named(rules)

    def act(self, rows: np.ndarray) -> np.ndarray:
        """int [n]: one action for each row."""
        return self.act_with(rows, self.seed)

    def act_with(self, rows: np.ndarray, seeds: Any) -> np.ndarray:
        """As `act`, but with another seed, or with one for each row."""
        return draw_actions(action_masks(rows, self.rules), rows, seeds, self.rules)


def declared_rules(agent: object) -> Rules | None:
    """An agent's `rules`, unless that attribute is of something else, such as rules of thumb."""
    rules: Any = getattr(agent, "rules", None)
    if isinstance(rules, str | os.PathLike):
        text = os.fspath(rules).lower()
        if text.endswith((".yaml", ".yml")) or difflib.get_close_matches(text, NAMED, cutoff=0.7):
            return Rules.named(rules)
    if isinstance(rules, dict) and "extends" in rules:
        return Rules.named(rules)
    return rules if isinstance(rules, Rules) else None


def require_rules(agent: object, rules: Rules, name: str) -> None:
    """Refuse an agent that declares other rules."""
    rules.require(declared_rules(agent) or rules, f"the agent {name}")


def ask(agent: Agent, games: Games, which: np.ndarray, name: str) -> np.ndarray:
    """An agent's legal actions for these slots. Any failure is told with its name and position."""
    actions = answer_of(agent, games, which, name)
    require_legal(actions, games, which, name)
    return actions


def answer_of(agent: Agent, games: Games, which: np.ndarray, name: str) -> np.ndarray:
    """As `ask`, but the actions may be illegal."""
    try:
        answer = agent.act(games.rows(which))
    except Forfeit as error:
        where = "in the batch that starts with" if error.row is None else "in"
        position = games.position(which[error.row or 0])
        raise AgentError(f"agent {name} {error} {where} {position}").by(name) from None
    except (Exception, SystemExit) as error:
        position = Position.from_row(_failing_row(agent, games.rows(which)), games.rules)
        reason = " ".join(f"{type(error).__name__}: {error}".split())
        raise AgentError(f"agent {name} raised {reason} in {position}").by(name) from error
    actions = as_array(answer)
    if wrong := why_no_actions(actions, len(which)):
        first = games.position(which[0])
        raise AgentError(f"agent {name} {wrong} in the batch that starts with {first}").by(name)
    return actions.astype(np.int64, copy=False)


def require_legal(actions: np.ndarray, games: Games, which: np.ndarray, name: str) -> None:
    if illegal := games.why_illegal(actions, which):
        raise AgentError(f"agent {name} returned {illegal}").by(name)


def why_no_actions(answer: np.ndarray, count: int) -> str | None:
    """What is wrong with an answer to so many rows, unless it is one whole number for each."""
    if answer.shape == (count,) and answer.dtype.kind in "iu":
        return None
    cure = " (position.action(move) gives a move's number)" if answer.dtype.kind in "OU" else ""
    return f"must return integers of shape [{count}], not {answer.dtype} {list(answer.shape)}{cure}"


def as_array(answer: Any) -> np.ndarray:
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
        except (Exception, SystemExit):
            rows = first
    return rows[0]
