"""Games as a learner meets them: observations, rewards, an opponent and illegal actions.

Every environment is a thin adapter over this.
"""

from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from yatzy_env import engine, features, rules
from yatzy_env.agent import Agent, RandomAgent, ask
from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.games import Games, OnIllegal
from yatzy_env.position import Position
from yatzy_env.rows import ROW_HIGH, ROW_LOW

Observation = Literal["features", "position"]


def card_summary(cards: np.ndarray) -> dict[str, np.ndarray]:
    """The totals of some of the engine's cards, and which have the upper bonus and a Yatzy."""
    return {
        "total": cards["total"].astype(np.int64),
        "upper_bonus": cards["upper"] >= rules.UPPER_GOAL,
        "yatzy": cards["armed"] > 0,
    }


class Episodes:
    """A batch of games, and what every environment does with one.

    Args:
        observation: "features", the float32 vector, or "position", the row of 34 integers.
        on_illegal: "end" ends the game; "raise" raises and changes nothing.
        start_card: a part-filled card from which every game begins.
        threads: how many threads may share a large batch.
    """

    def __init__(
        self,
        n: int,
        seats: int = 1,
        *,
        observation: Observation = "features",
        on_illegal: OnIllegal = "end",
        start_card: object = None,
        threads: int = 1,
    ) -> None:
        one_of("observation", observation, ("features", "position"))
        one_of("on_illegal", on_illegal, ("end", "raise"))
        self.games = Games(n, seats, start_card=start_card, threads=threads)
        self.observation = observation
        self.on_illegal = on_illegal
        self._seeded = False

    def observation_space(self) -> spaces.Box:
        if self.observation == "position":
            return spaces.Box(ROW_LOW, ROW_HIGH, dtype=np.int64)
        return spaces.Box(*features.bounds(self.games.seats), dtype=np.float32)

    def reset(self, seed: int | None, options: dict[str, Any] | None) -> None:
        """Begin game 0 of a seed, or else the next games. Unknown options are ignored."""
        options = options or {}
        given = options.get("position")
        position = None if given is None else Position.from_dict(given)
        if position is not None:
            self._check(position)
        if seed is None and not self._seeded:
            seed = int(np.random.default_rng().integers(2**63))
        if seed is None and options.get("game") is None:
            self.games.reset()
        else:
            self.games.restart(self.games.seed if seed is None else seed, options.get("game") or 0)
        self._seeded = True
        if position is not None:
            self.games.set_position(position)
        self._begin(np.arange(len(self.games)), position)

    @property
    def can_fuse(self) -> bool:
        """Whether the kernels that do a whole step in one call serve these games."""
        return self._seeded and self.games.seats == 1 and self.observation == "features"

    def next_games(self, which: np.ndarray) -> None:
        self.games.reset(which)
        self._begin(which, None)

    def step(self, actions: Any) -> np.ndarray:
        """Play the actions and return the rewards. Finished games ignore theirs."""
        if not self._seeded:
            raise YatzyError("call reset() before step()")
        return self.games.step(actions, on_illegal=self.on_illegal)

    def observe(self, which: Any = None, seat: Any = None) -> np.ndarray:
        view = self.games.rows if self.observation == "position" else self.games.observations
        return view(which, seat)

    def seat(self, which: Any) -> Any:
        """The learner's seat in these games."""
        return 0

    def summary(self, which: np.ndarray) -> dict[str, np.ndarray]:
        """What `info` tells of finished games."""
        cards = self.games.cards.ravel().take(which * self.games.seats + self.seat(which))
        return card_summary(cards) | {"illegal_action": self.games.state["forfeited"][which]}

    def outcomes(self, which: np.ndarray, seat: Any) -> np.ndarray:
        """+1, 0 or -1 for a seat in finished two-player games. Whoever forfeits loses."""
        totals, state = self.games.cards["total"], self.games.state[which]
        by_points = rules.outcome(totals[which, seat] - totals[which, 1 - seat])
        return np.where(state["forfeited"], np.where(state["seat"] == seat, -1, 1), by_points)

    def _check(self, position: Position) -> None:
        """Refuse a position that does not fit, before anything changes."""
        self.games.checked(position)

    def _begin(self, which: np.ndarray, position: Position | None) -> None:
        """Bring new games to the learner's first move."""


class DuelEpisodes(Episodes):
    """Two-player games in which `opponent` plays the other seat.

    Args:
        opponent: any object with `act(rows)`; by default it plays at random.
        seat: the learner's, 0 or 1; by default drawn for each game.
    """

    def __init__(
        self, n: int, *, opponent: Agent | None = None, seat: int | None = None, **kwargs: Any
    ) -> None:
        one_of("seat", seat, (0, 1, None))
        super().__init__(n, 2, **kwargs)
        self.set_opponent(opponent)
        self.seats = np.zeros(n, np.int64)
        self._fixed_seat = seat

    def set_opponent(self, opponent: Agent | None) -> None:
        if opponent is not None and not callable(getattr(opponent, "act", None)):
            raise YatzyError(
                f"opponent must have act(rows), but is {shown(opponent)}; "
                "yatzy_agents.load(name) gives a built-in one"
            )
        self.opponent = opponent

    def step(self, actions: Any) -> np.ndarray:
        was_done = self.games.done
        rewards = np.zeros_like(super().step(actions))
        self._play_opponent()
        ended = np.flatnonzero(self.games.done & ~was_done)
        rewards[ended] = self.outcomes(ended, self.seats[ended])
        return rewards

    def observe(self, which: Any = None, seat: Any = None) -> np.ndarray:
        return super().observe(which, self.seat(which) if seat is None else seat)

    def seat(self, which: Any) -> Any:
        return self.seats if which is None else self.seats[which]

    def summary(self, which: np.ndarray) -> dict[str, np.ndarray]:
        seats = self.seats[which]
        other = self.games.cards["total"][which, 1 - seats].astype(np.int64)
        return super().summary(which) | {"opponent_total": other, "seat": seats}

    def _check(self, position: Position) -> None:
        super()._check(position)
        if self._fixed_seat not in (None, position.seat):
            raise YatzyError(
                f"seat {position.seat} moves in this position, but the environment was made "
                f"with seat={self._fixed_seat}: leave `seat` out"
            )

    def _begin(self, which: np.ndarray, position: Position | None) -> None:
        seat = self._fixed_seat if position is None else position.seat
        drawn = np.empty(len(which), np.int64)
        engine.draw_seats(self.games.state, which, drawn)
        self.seats[which] = drawn if seat is None else seat
        self._play_opponent()

    def _play_opponent(self) -> None:
        games = self.games
        opponent = RandomAgent(games.seed) if self.opponent is None else self.opponent
        while len(waiting := np.flatnonzero((games.seat != self.seats) & ~games.done)):
            actions = ask(opponent, games, waiting, f"{type(opponent).__name__} (the opponent)")
            games.step(actions, which=waiting)


class HasOpponent:
    """Lets a duel's opponent be read and replaced at any time, for self-play and pools."""

    episodes: Any

    @property
    def opponent(self) -> Agent | None:
        return self.episodes.opponent

    @opponent.setter
    def opponent(self, opponent: Agent | None) -> None:
        self.episodes.set_opponent(opponent)

    def set_opponent(self, opponent: Agent | None) -> None:
        self.opponent = opponent
