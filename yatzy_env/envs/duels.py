"""Two-player episodes, in which an opponent plays the other seat."""

import contextlib
import os
from importlib import metadata
from typing import Any

import numpy as np

from yatzy_env.engine.advancing import AT_ONCE, NEVER
from yatzy_env.engine.playing import ENDED, GOES_ON, ILLEGAL
from yatzy_env.engine.stepper import Endings
from yatzy_env.envs.agent import Agent, RandomAgent, answer_of, ask, require_legal, require_rules
from yatzy_env.envs.episodes import Episodes
from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.rules import Rules
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.text.position import Position


class OpponentName(str):
    """An object as the opponent in an environment's spec. In memory it holds the object. JSON keeps
    only a name such as <MyBot>, whose brackets keep it from being loaded as another agent."""

    agent: Agent

    @classmethod
    def of(cls, agent: Agent) -> "OpponentName":
        name = cls(f"<{getattr(agent, '__name__', type(agent).__name__)}>")
        name.agent = agent
        return name


def _loaded(source: Any, rules: Rules) -> Agent:
    """The game imports no agent, so it asks the package that declares this entry point."""
    if isinstance(source, str) and source.startswith("<"):
        raise YatzyError(f"the opponent {shown(source)} was an object: pass it as `opponent` again")
    for entry in metadata.entry_points(group="yatzy_env", name="load_agent"):
        return entry.load()(source, rules=rules)
    raise YatzyError(
        f"nothing here can load the opponent {shown(source)}: in the project's folder, run "
        "pip install . again, or pass an object with act(rows)"
    )


class DuelEpisodes(Episodes):
    """Two-player games in which `opponent` plays the other seat.

    A step or reset in which the opponent fails changes nothing, so the caller can go on.

    Args:
        opponent: any object with `act(rows)`, its class, or a name that `yatzy_agents.load` takes;
            by default it plays at random.
        seat: the learner's, 0 or 1; by default drawn for each game.
    """

    SETTINGS = (*Episodes.SETTINGS, "opponent", "seat")

    def __init__(
        self, n: int, *, opponent: Any = None, seat: int | None = None, **kwargs: Any
    ) -> None:
        one_of("seat", seat, (0, 1, None))
        super().__init__(n, 2, **kwargs)
        self.set_opponent(opponent)
        self.seats = np.zeros(n, np.int64)
        self._fixed_seat = seat

    def set_opponent(self, opponent: Any) -> None:
        if isinstance(opponent, OpponentName):
            opponent = opponent.agent
        if isinstance(opponent, str | os.PathLike | type):
            opponent = _loaded(opponent, self.games.rules)
        if opponent is not None and not callable(getattr(opponent, "act", None)):
            raise YatzyError(
                f"opponent must have act(rows), but is {shown(opponent)}: pass an agent, its "
                'class, or a name such as "heuristic"'
            )
        require_rules(opponent, self.games.rules, _name(opponent))
        self.opponent = opponent

    def seat(self, which: Any = None) -> Any:
        return self.seats if which is None else self.seats[which]

    def play_one(self, action: int) -> tuple[int, int]:
        if action < FIRST_SCORE:  # the turn goes on
            return super().play_one(action)
        with self._all_or_nothing():
            fate, gain = super().play_one(action)
            self._play_opponent(None)
        return ENDED if fate == GOES_ON and self.mover() is None else fate, gain

    @property
    def _engine_plays_opponent(self) -> bool:
        return self.opponent is None or type(self.opponent) is RandomAgent

    def _all_or_nothing(self) -> contextlib.AbstractContextManager[None]:
        if self._engine_plays_opponent:
            return super()._all_or_nothing()
        return self.games.all_or_nothing(self.seats)

    def _check(self, position: Position) -> None:
        super()._check(position)
        if self._fixed_seat not in (None, position.seat):
            raise YatzyError(
                f"seat {position.seat} moves in this position, but the environment was made "
                f"with seat={self._fixed_seat}: leave `seat` out"
            )

    def _open(self, *openings: tuple[np.ndarray, Position | None]) -> None:
        for which, position in openings:
            seat = self._fixed_seat if position is None else position.seat
            self.seats[which] = self._stepper.coin_tosses(which) if seat is None else seat
        self._play_opponent(openings[0][0] if len(openings) == 1 else None)

    def _play(self, actions: Any, renew: int) -> tuple[np.ndarray, Endings]:
        rewards, were_over = self.games.play(actions, on_illegal=self.on_illegal)
        self._play_opponent(None)
        endings = self._stepper.conclude(were_over, self.seats, renew)
        rewards[:] = endings.results.pop("outcome", 0)
        renewed = (endings.terminated | were_over if renew == AT_ONCE else were_over).nonzero()[0]
        if renew != NEVER and len(renewed):
            self._open((renewed, None))
        return rewards, endings

    def _play_opponent(self, which: np.ndarray | None) -> None:
        games, opponent = self.games, self.opponent
        if opponent is None or self._engine_plays_opponent:
            self._stepper.play_at_random(which, self.seat(which), getattr(opponent, "seed", None))
        elif len(games) == 1:
            self._play_one_turn(opponent)
        else:
            while len(waiting := np.flatnonzero((games.seat != self.seats) & ~games.done)):
                actions = ask(opponent, games, waiting, _name(opponent))
                games.step(actions, which=waiting, on_illegal="end")

    def _play_one_turn(self, opponent: Agent) -> None:
        """In a batch of one, where choosing slots and checking first would take the most time."""
        games, stepper, name = self.games, self._stepper, _name(opponent)
        only, seat = stepper.slots, 1 - self.seats.item()
        while stepper.mover() == seat:
            actions = answer_of(opponent, games, only, name)
            if stepper.play_one(actions.item())[0] == ILLEGAL:
                require_legal(actions, games, only, name)


def _name(opponent: Agent | None) -> str:
    return f"{type(opponent).__name__} (the opponent)"


class HasOpponent:
    """Lets a duel's opponent be read and replaced at any time, for self-play and pools."""

    episodes: Any

    @property
    def opponent(self) -> Agent | None:
        return self.episodes.opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.episodes.set_opponent(opponent)

    def set_opponent(self, opponent: Any) -> None:
        self.opponent = opponent
