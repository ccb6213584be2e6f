"""Plays a tournament's duels, or takes them from its journal if the agents are unchanged."""

import functools
import itertools
import math
from collections import ChainMap
from collections.abc import Callable, Iterator
from dataclasses import astuple, replace
from typing import Any

import numpy as np

from yatzy_agents.bots.data_files import digest_of
from yatzy_agents.bots.external import OutsideBot
from yatzy_agents.bots.limits import Limits
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import Duel, DuelBatch, DuelGames, DuelOptions, run_duel
from yatzy_agents.evaluation.entries import Lineup
from yatzy_agents.evaluation.journals import DuelJournal, StoredDuel, digest
from yatzy_agents.evaluation.workers import Workers

#: Of a stored duel, this share is played again, or as much as the agents play in so many seconds,
#: or so many deals: whichever is most.
_CHECKED_SHARE, _CHECKED_SECONDS, _CHECKED_DEALS = 0.1, 1.0, 10


class RoundRobin:
    """`names` are all the entrants, in the order that gives each pair its deals.

    A `pair` is the tournament's lineup with only two of its players.
    """

    def __init__(
        self,
        names: list[str],
        options: DuelOptions,
        limits: Limits,
        workers: Workers,
        journal: DuelJournal,
    ) -> None:
        self._limits, self._workers, self._journal = limits, workers, journal
        self._options = {
            pair: replace(options, first_game=options.first_game + index * deals.MOST_GAMES)
            for index, pair in enumerate(itertools.combinations(names, 2))
        }

    def forget(self, pair: Lineup) -> None:
        self._journal.forget(self._key(pair))

    def stored(self, pair: Lineup) -> StoredDuel | None:
        return self._journal.stored(self._key(pair))

    def is_repeated(self, pair: Lineup, duel: StoredDuel) -> bool:
        """Whether the agents' files are unchanged, and they reach the duel's totals again.

        Digests alone could not show it: a program may read any file, and an object hold anything.
        """
        if any(digest_of(path) != known for path, known in duel.files_read.items()):
            return False
        numbers, stored = zip(*_checked_deals(duel.batches), strict=True)
        play = functools.partial(_totals, pair)
        for totals, expected in zip(self._workers.map(play, numbers), stored, strict=True):
            if not np.array_equal(totals, expected):
                for agent in pair.agents:
                    if isinstance(agent, OutsideBot):
                        agent.close()  # so that it does not remember the dice of those deals
                return False
        return True

    def resumed(
        self, pair: Lineup, batches: list[DuelBatch], on_batch: Callable[[DuelBatch], object]
    ) -> Duel:
        result = Duel.of(pair)
        for batch in batches:
            result.add(batch)
            on_batch(batch)
        return result

    def played(self, pair: Lineup, on_batch: Callable[[DuelBatch], object]) -> Duel:
        batches: list[DuelBatch] = []

        def keep(batch: DuelBatch) -> None:
            if self._journal.folder:
                batches.append(batch)
            on_batch(batch)

        result = run_duel(pair, self._options_of(pair), self._workers, keep)
        read = (agent.files_read for agent in pair.agents if isinstance(agent, OutsideBot))
        self._journal.save(self._key(pair), StoredDuel(batches, dict(ChainMap(*read))))
        return result

    def _options_of(self, pair: Lineup) -> DuelOptions:
        return self._options[pair.names[0], pair.names[1]]

    def _key(self, pair: Lineup) -> str:
        options, start = self._options_of(pair), deals.start_facts(pair.start_card)
        facts = pair.seed, options.games, pair.rules.stored(), start, *astuple(self._limits)
        keys = [digest(name, _version(agent), *facts) for name, agent in pair.players]
        return digest(keys, options.first_game, self._workers.batch_for(*pair.agents))


def _totals(pair: Lineup, numbers: range) -> np.ndarray:
    games = DuelGames(pair, numbers)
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
