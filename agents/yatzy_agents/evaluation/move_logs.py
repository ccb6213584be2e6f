"""Keeps the actions of a measure's games, from which any of them can become a record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from yatzy_agents.evaluation.records import Record, Step
from yatzy_agents.results import Result
from yatzy_env import Games, Rules
from yatzy_env.errors import YatzyError, for_caller
from yatzy_env.rules.dice import REROLLS

_NO_ACTION = -1
_NO_COST = 1e-6


class MoveLog:
    def __init__(self, games: Games) -> None:
        most = games.seats * games.rules.n_boxes * (REROLLS + 1)
        self.actions = np.full((len(games), most), _NO_ACTION, np.int8)  # [slot, step]
        self._counts = np.zeros(len(games), np.int64)

    def note(self, slots: np.ndarray, actions: np.ndarray) -> None:
        self.actions[slots, self._counts[slots]] = actions
        self._counts[slots] += 1


class LoggedGame(NamedTuple):
    """A game from an empty card."""

    players: Sequence[str]  # by seat
    rules: Rules
    seed: int
    number: int
    actions: np.ndarray

    def record(self) -> Record:
        games = Games(1, len(self.players), self.seed, first_game=self.number, rules=self.rules)
        record = Record(list(self.players), rules=self.rules)
        for action in self.actions[self.actions != _NO_ACTION].tolist():
            position = games.position()
            record.steps.append(Step(position.seat, position.dice, position.move(action)))
            games.step([action])
        return record


@dataclass(frozen=True)
class CostlyGame(Result):
    """The game in which an agent's moves lost most, in points or in its chance of winning.

    A notebook shows its replay, at the move that lost most.
    """

    kind = "costly game"
    cost: float
    seat: int  # that agent's
    game: LoggedGame

    def record(self) -> Record:
        return self.game.record()

    def to_dict(self) -> dict[str, Any]:
        return self.record().to_dict()

    @property
    def has_losses(self) -> bool:
        return self.cost >= _NO_COST

    @property
    def loss_text(self) -> str:
        players = self.game.players
        loss = f"{self.cost:.1f} points" if len(players) == 1 else f"{self.cost:.1%} of a win"
        return f"the moves of {players[self.seat]} lose {loss}"

    def __repr__(self) -> str:
        return f"<CostlyGame: {self.loss_text}>"


def costlier(*games: CostlyGame | None) -> CostlyGame | None:
    """Of equal ones, the first."""
    return max(filter(None, games), key=lambda each: each.cost, default=None)


def check_recordable(count: int, start_card: Any) -> None:
    if count and start_card:
        either = for_caller("`recorded_games` or `start_card`", "--save or --start-card")
        raise YatzyError(f"a record begins from an empty card: leave out {either}")


def recorded(numbers: range, first: int, count: int, games_per_deal: int) -> int:
    """How many of a batch's games are among a measure's first `count`."""
    return min(
        max(count - (numbers.start - first) * games_per_deal, 0), len(numbers) * games_per_deal
    )
