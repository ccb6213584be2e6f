"""Play at a level or a strength, whatever a robot's moves come from."""

import abc
import functools
import numbers
from typing import Any

import numpy as np

from yatzy_agents.players.strengths import CHAMPION, LEVELS, Ladder, Level, mixed
from yatzy_env.engine.sampling import draw_actions
from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.rules import Rules
from yatzy_env.rules.rows import as_rows, read_turns


class LevelledRobot(abc.ABC):
    """Its action depends only on the level, the seed and the row."""

    rules: Rules
    ladder: Ladder | None  # without one it has the five levels, and no strengths
    hash: str  # tells it from other robots
    level: Level = LEVELS[-1]
    seed = 0
    plays_to_win = False

    @property
    @abc.abstractmethod
    def _called(self) -> str:
        """Its name in a message."""

    @abc.abstractmethod
    def _targets(self) -> list[float]:
        """The solo means of the levels below the champion, if it has a ladder."""

    @abc.abstractmethod
    def _chances(self, rows: np.ndarray) -> np.ndarray:
        """[n, places, actions]"""

    @abc.abstractmethod
    def _best_actions(self, rows: np.ndarray) -> np.ndarray:
        """[n]: the champion's."""

    @property
    def strength(self) -> dict[str, Any]:
        """What its export measured."""
        return {}

    @property
    def best_mean(self) -> float | None:
        """Its solo mean at full strength, if that was measured. No level plays better."""
        return self.ladder.means[-1] if self.ladder else self.strength.get("adjusted_mean")

    def act(self, rows: np.ndarray) -> np.ndarray:
        """int [n]: one action for each row."""
        return self.act_with(rows, self.seed)

    def act_with(self, rows: np.ndarray, seeds: Any) -> np.ndarray:
        """As `act`, but with another seed, or with one for each row."""
        return self.act_at(rows, self.level, seeds)

    def act_at(self, rows: np.ndarray, level: Level | list[Level], seeds: Any) -> np.ndarray:
        """As `act_with`, but at another level or strength, or at one for each row of a list."""
        rows, places = as_rows(rows, self.rules), np.empty(len(rows))
        places[:] = list(map(self.place_of, level if isinstance(level, list) else [level]))
        read_turns(rows, self.rules)  # refuses a malformed row, which a graph would not
        actions, is_champion = np.zeros(len(rows), np.int64), places == CHAMPION
        if len(own := rows[is_champion]):
            actions[is_champion] = self._best_actions(own)
        if len(own := rows[weaker := ~is_champion]):
            chances = self._chances(own)
            seeds = seeds[weaker] if np.ndim(seeds) else seeds
            actions[weaker] = draw_actions(mixed(chances, places[weaker]), own, seeds, self.rules)
        return actions

    def place_of(self, level: Level) -> float:
        """Where a level or a strength stands on its ladder, or in a file without one among its
        levels. One that it lacks is refused."""
        if not isinstance(level, numbers.Real) or isinstance(level, bool):
            one_of("level", level, LEVELS)
            return self._named_places[str(level)]
        if self.ladder is None:
            raise YatzyError(
                f"{self._called} has five levels but takes no strength: name a level, or export "
                "its run again"
            )
        if not self.ladder.lowest <= level <= self.ladder.highest:
            raise YatzyError(
                f"the strength of {self._called} is a mean from {self.ladder.lowest:g} to "
                f"{self.ladder.highest}, not {shown(level).removesuffix('.0')}"
            )
        return self.ladder.place(level)

    @functools.cached_property
    def _named_places(self) -> dict[str, float]:
        places: list[float] = list(range(len(LEVELS) - 1))
        if self.ladder:
            places = list(map(self.ladder.place, self._targets()))
        return dict(zip(LEVELS, [*places, CHAMPION], strict=True))
