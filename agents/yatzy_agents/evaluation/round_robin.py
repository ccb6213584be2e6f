"""Plays a tournament's duels, or takes them from its journal if the agents are unchanged."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import astuple
from typing import Any

import numpy as np

from yatzy_agents.bots.external import OutsideBot
from yatzy_agents.bots.limits import Limits
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import Duel, DuelBatch, DuelGames, duel
from yatzy_agents.evaluation.journals import DuelJournal, digest
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.players.loading import Player
from yatzy_env import Card, Rules

#: Of a stored duel, this share is played again, or as much as the agents play in so many seconds,
#: or so many deals: whichever is most.
_CHECKED_SHARE, _CHECKED_SECONDS, _CHECKED_DEALS = 0.1, 1.0, 10


class RoundRobin:
    """`names` are all the entrants, in the order that gives each pair its deals."""

    def __init__(
        self,
        names: list[str],
        games: int,
        first_game: int,
        seed: int,
        rules: Rules,
        start_card: Card,
        limits: Limits,
        workers: Workers,
        journal: DuelJournal,
    ) -> None:
        self._games, self._seed, self._workers, self._journal = games, seed, workers, journal
        self._game: dict[str, Any] = {"rules": rules, "start_card": start_card}
        self._facts = seed, games, rules.stored(), deals.start_facts(start_card), *astuple(limits)
        self._first_games = {
            pair: first_game + index * deals.MOST_GAMES
            for index, pair in enumerate(itertools.combinations(names, 2))
        }

    def forget(self, pair: list[Player]) -> None:
        self._journal.forget(self._key(pair))

    def stored(self, pair: list[Player]) -> list[DuelBatch]:
        return self._journal.batches(self._key(pair))

    def is_repeated(self, pair: list[Player], batches: list[DuelBatch]) -> bool:
        """Whether the agents reach a stored duel's totals again, in the deals that are checked.

        No hash could show that: a bot may read any file, and an object may hold anything.
        """
        numbers, stored = zip(*_checked_deals(batches), strict=True)
        play = functools.partial(_totals, pair, self._seed, **self._game)
        for totals, expected in zip(self._workers.map(play, numbers), stored, strict=True):
            if not np.array_equal(totals, expected):
                for _, agent in pair:
                    if isinstance(agent, OutsideBot):
                        agent.close()  # so that it does not remember the dice of those deals
                return False
        return True

    def resumed(
        self, pair: list[Player], batches: list[DuelBatch], on_batch: Callable[[DuelBatch], object]
    ) -> Duel:
        result = Duel([name for name, _ in pair], self._seed, **self._game)
        for batch in batches:
            result.add(batch)
            on_batch(batch)
        return result

    def played(self, pair: list[Player], on_batch: Callable[[DuelBatch], object]) -> Duel:
        batches: list[DuelBatch] = []

        def keep(batch: DuelBatch) -> None:
            if self._journal.folder:
                batches.append(batch)
            on_batch(batch)

        result = duel(
            pair[0],
            pair[1],
            games=self._games,
            seed=self._seed,
            first_game=self._first_game(pair),
            workers=self._workers,
            on_batch=keep,
            **self._game,
        )
        self._journal.save(self._key(pair), batches)
        return result

    def _first_game(self, pair: list[Player]) -> int:
        return self._first_games[pair[0][0], pair[1][0]]

    def _key(self, pair: list[Player]) -> str:
        keys = [digest(name, _version(agent), *self._facts) for name, agent in pair]
        size = self._workers.batch_for(*(agent for _, agent in pair))
        return digest(keys, self._first_game(pair), size)


def _totals(pair: list[Player], seed: int, numbers: range, **game: Any) -> np.ndarray:
    games = DuelGames(pair, seed, numbers, **game)
    for _ in games.moves():
        pass
    return games.totals()


def _version(agent: Any) -> list[str]:
    """What tells an agent at once from an earlier one of its name: a hash, and its level."""
    return [str(getattr(agent, name, "")) for name in ("code", "hash", "level")]


def _checked_deals(batches: list[DuelBatch]) -> Iterator[tuple[range, np.ndarray]]:
    """The first deals' numbers and totals, in the batches in which they were played."""
    count = sum(len(batch.numbers) for batch in batches)
    seconds = sum(sum(batch.seconds) for batch in batches)
    share = max(_CHECKED_SHARE, _CHECKED_SECONDS / max(seconds, _CHECKED_SECONDS))
    left = max(math.ceil(share * count), _CHECKED_DEALS)
    for batch in batches:
        if left > 0:
            yield batch.numbers[:left], batch.totals[:left]
        left -= len(batch.numbers)
