"""A pool of opponents, of which each training game draws one."""

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from yatzy_agents.bots.seeds import seed_for_bots
from yatzy_agents.bots.user_code import Code
from yatzy_agents.players.loading import ROBOT_FILE, is_users, load
from yatzy_env import Position, Rules
from yatzy_env.envs.agent import Agent, ask
from yatzy_env.envs.duels import DuelEpisodes


def load_opponent(source: str, seed: int, rules: Rules) -> Agent:
    """`seed` is that of the dice, which a user's bot must not get. Its Python runs in this
    process, so that a checkpoint can hold its state."""
    is_code = isinstance(source, Code) or is_users(source)
    return load(source, seed_for_bots(seed) if is_code else seed, rules)


def pool_of(learner: object) -> list[tuple[str, Any]]:
    """Its opponents' names and agents. A learner that plays its games its own way has none."""
    return getattr(getattr(learner, "episodes", None), "pool", [])


def labels(sources: Sequence[str]) -> list[str]:
    """Short names for logs: of each path, as few last parts as tell them all apart."""
    parts = [PurePath(source.removesuffix(f"{os.sep}{ROBOT_FILE}")).parts for source in sources]
    for count in range(1, max(map(len, parts)) + 1):
        if len({each[-count:] for each in parts}) == len(set(parts)):
            return ["/".join(each[-count:]) for each in parts]
    return list(sources)


class PoolEpisodes(DuelEpisodes):
    """`drawn` [n] holds each game's place in the `pool` of names and agents."""

    def __init__(self, n: int, pool: Sequence[tuple[str, Agent]], **settings: Any) -> None:
        super().__init__(n, opponent=pool[0][1], **settings)
        self.pool, self.drawn = pool, np.zeros(n, np.int64)

    def _open(self, *openings: tuple[np.ndarray, Position | None]) -> None:
        for which, _ in openings if len(self.pool) > 1 else ():
            self.drawn[which] = np.random.randint(len(self.pool), size=len(which))
        super()._open(*openings)

    def _play_opponent(self, which: np.ndarray | None) -> None:
        if len(self.pool) == 1 and self._engine_plays_opponent:
            return super()._play_opponent(which)
        games = self.games
        for place, (name, agent) in enumerate(self.pool):
            own = self.drawn == place
            while len(waiting := np.flatnonzero(own & (games.seat != self.seats) & ~games.done)):
                games.step(ask(agent, games, waiting, f"{name} (the opponent)"), which=waiting)
        return None
