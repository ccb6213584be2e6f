"""Two-player episodes, in which the learner plays both seats."""

from typing import Any

import numpy as np

from yatzy_env.engine.stepper import Endings
from yatzy_env.envs.episodes import Episodes


class SelfPlayEpisodes(Episodes):
    """Each game is shown to its mover, and once it is over to the seat that moved last."""

    def __init__(self, n: int, **kwargs: Any) -> None:
        super().__init__(n, 2, **kwargs)
        self._is_fused = self.observation != "position"

    def seat(self, which: Any = None) -> Any:
        seats = self._stepper.shown_seats()
        return seats if which is None else seats[which]

    def _play(self, actions: Any, renew: int) -> tuple[np.ndarray, Endings]:
        rewards, were_over = self.games.play(actions, on_illegal=self.on_illegal)
        endings = self._stepper.conclude(were_over, self.seat(), renew)
        rewards[:] = endings.results.pop("outcome", 0)
        return rewards, endings
