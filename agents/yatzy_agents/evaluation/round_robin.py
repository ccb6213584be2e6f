"""Plays a tournament's duels, or takes them from its journal if the agents are unchanged."""

import copy
import functools
import itertools
import math
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from yatzy_agents.bots.data_files import digest_of
from yatzy_agents.bots.external import close_bots, make_room
from yatzy_agents.bots.limits import Limits
from yatzy_agents.bots.seeds import draws_its_moves
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duel_batches import DuelBatch, files_read_by, play_duel, totals_of
from yatzy_agents.evaluation.entries import Lineup, is_seeded, is_users_bot
from yatzy_agents.evaluation.journals import DuelJournal, StoredDuel, digest
from yatzy_agents.evaluation.old_journals import old_code, old_duel_keys
from yatzy_agents.evaluation.workers import Workers
from yatzy_env.errors import AgentError

#: Of a stored duel, this share is played again, or as much as the agents play in so many seconds,
#: or so many deals: whichever is most.
_CHECKED_SHARE, _CHECKED_SECONDS, _CHECKED_DEALS = 0.1, 1.0, 10


class _Task(NamedTuple):
    names: tuple[str, ...]
    seed: int
    numbers: range
    is_check: bool = False


@dataclass(frozen=True)
class _Table:
    """Plays any two of the entrants. A worker gets it once, so that it starts each bot once."""

    everyone: Lineup

    def __call__(self, task: _Task) -> tuple[_Task, Any]:
        pair = pair_of(self.everyone, task.names, task.seed)
        make_room(agent for name, agent in self.everyone.players if name not in task.names)
        try:
            if task.is_check:
                return task, (totals_of(pair, task.numbers), files_read_by(pair))
            return task, play_duel(pair, None, task.numbers)
        except AgentError as error:
            return task, error


def pair_of(everyone: Lineup, names: Sequence[str], seed: int) -> Lineup:
    """Under another seed than the tournament's, an agent that draws its moves gets that one."""
    agents: dict[str, Any] = dict(everyone.players)
    for name in names if seed != everyone.seed else ():
        if draws_its_moves(agents[name]) and agents[name].seed == everyone.seed:
            agents[name] = copy.copy(agents[name])
            agents[name].seed = seed
    return replace(everyone, players=[(name, agents[name]) for name in names], seed=seed)


@dataclass
class Meeting:
    """One duel, from the side of the agent whose name sorts first."""

    names: tuple[str, ...]
    seed: int
    first: int  # its first deal's number
    batches: list[DuelBatch]  # so far
    played_in: str = ""  # names the tournament in which the agents last played it
    is_new: bool = False  # whether the journal has yet to get it
    is_changed: bool = False  # whether the journal had it, but an agent plays otherwise now

    @property
    def count(self) -> int:
        return sum(len(batch.numbers) for batch in self.batches)


class RoundRobin:
    """`failures` gets the agents that forfeit. Their duels are no longer played."""

    def __init__(
        self,
        everyone: Lineup,
        games: int,
        first_game: int,
        limits: Limits,
        workers: Workers,
        journal: DuelJournal,
        failures: dict[str, str],
    ) -> None:
        self._everyone, self._deals, self._first_game = everyone, (games + 1) // 2, first_game
        self._limits, self._workers, self._journal = limits, workers, journal
        self._failures, self._table, self._id = failures, _Table(everyone), secrets.token_hex(8)
        self._agents: dict[str, Any] = dict(everyone.players)
        self._old_code = functools.cache(lambda name: old_code(self._agents[name]))

    def forget(self, pairs: Sequence[Sequence[str]]) -> None:
        for names in pairs:
            for seed in self._seeds(names, True):
                self._journal.forget(*self._keys(sorted(names), seed))

    def stored(self, pairs: Sequence[Sequence[str]], any_seed: bool) -> list[Meeting]:
        """What the journal has of each duel, if its agents still play as they did.

        With `any_seed`, a duel between two of our own agents may also be of the default seed.
        """
        meetings = [self._stored(tuple(sorted(names)), any_seed) for names in pairs]
        known = set[tuple[str, str]]()  # agents that play as they did in an earlier tournament
        for meeting in meetings:
            then = {(name, meeting.played_in) for name in meeting.names}
            if not meeting.batches or self._failures.keys() & meeting.names:
                continue
            if _files_are_same(meeting) and (then <= known or self._is_repeated(meeting)):
                known |= then
            else:
                vars(meeting).update(vars(self._new(meeting.names)), is_changed=True)
        return meetings

    def finish(
        self, meetings: list[Meeting], on_batch: Callable[[Meeting, DuelBatch], object]
    ) -> Iterator[tuple[Meeting, int]]:
        """Each duel that nobody forfeits, in their order, and how many of its deals were stored.

        The workers go on to the next duels meanwhile.
        """
        planned = itertools.chain(*map(self._tasks, meetings))
        tasks = (task for task in planned if not self._failures.keys() & task.names)
        results = self._workers.map(self._table, tasks)
        for meeting in meetings:
            if self._failures.keys() & meeting.names:
                continue
            stored_deals = min(meeting.count, self._deals)
            own = (result for task, result in results if task.names == meeting.names)
            try:
                for batch in self._batches(meeting, own):
                    on_batch(meeting, batch)
            except AgentError as error:
                self._forfeit(error)
                continue
            if stored_deals < self._deals or meeting.is_new:
                stored = StoredDuel(meeting.batches, meeting.seed, self._id)
                key, *older = self._keys(meeting.names, self._everyone.seed)
                if self._journal.save(key, stored):
                    self._journal.forget(*older)
            meeting.batches = []
            yield meeting, stored_deals

    def _batches(self, meeting: Meeting, played: Iterator[Any]) -> Iterator[DuelBatch]:
        """Those that playing it all at once would give. It adds the new ones to the meeting."""
        left, short = self._deals, self._is_cut_short(meeting)
        for batch in meeting.batches[: -1 if short else None]:
            if left > 0:
                yield batch.cut(left)
            left -= len(batch.numbers)
        while meeting.count < self._deals:
            if isinstance(batch := next(played), AgentError):
                raise batch
            if short and batch.numbers.start > (begun := meeting.batches.pop()).numbers.start:
                batch = begun.joined(batch)
            meeting.batches.append(batch)
            short = False
            yield meeting.batches[-1]

    def _batch(self, names: Sequence[str]) -> int:
        return self._workers.batch_for(*map(self._agents.__getitem__, names))

    def _has_seeded_bot(self, meeting: Meeting) -> bool:
        """Such a bot repeats its draws only in a whole batch."""
        return any(is_seeded(self._agents[name]) for name in meeting.names)

    def _is_cut_short(self, meeting: Meeting) -> bool:
        """Whether its last batch is to get more deals."""
        if not 0 < meeting.count < self._deals or meeting.batches[-1].unscaled_luck is None:
            return False
        return len(meeting.batches[-1].numbers) < self._batch(meeting.names) // 2

    def _tasks(self, meeting: Meeting) -> Iterator[_Task]:
        size, start = self._batch(meeting.names) // 2, meeting.first + meeting.count
        begun = meeting.batches[-1].numbers.start if self._is_cut_short(meeting) else start
        start = begun if self._has_seeded_bot(meeting) else start
        return (
            _Task(meeting.names, meeting.seed, range(max(numbers.start, start), numbers.stop))
            for numbers in deals.batches(meeting.first + self._deals - begun, begun, size)
        )

    def _forfeit(self, error: AgentError) -> None:
        self._failures[str(error.agent)] = str(error)
        close_bots([self._agents[str(error.agent)]])

    def _is_repeated(self, meeting: Meeting) -> bool:
        """Whether the agents reach the duel's totals again.

        Digests alone could not show it: a program may read any file, and an object hold anything.
        """
        checked = list(_checked_deals(meeting.batches, self._has_seeded_bot(meeting)))
        tasks = [_Task(meeting.names, meeting.seed, numbers, True) for numbers, _ in checked]
        results = self._workers.map(self._table, tasks)
        for (_, result), (_, totals) in zip(results, checked, strict=True):
            if isinstance(result, AgentError):
                self._forfeit(result)
            if isinstance(result, AgentError) or not np.array_equal(result[0], totals):
                # The bots start again, also in the workers, so that none remembers those dice.
                close_bots(map(self._agents.get, meeting.names))
                self._table = _Table(self._everyone)
                return False
            meeting.batches[0].files_read |= result[1]  # for a duel of an earlier version
        return True

    def _new(self, names: tuple[str, ...]) -> Meeting:
        return Meeting(names, self._everyone.seed, deals.first_of_pair(self._first_game, names), [])

    def _seeds(self, names: Sequence[str], any_seed: bool) -> list[int]:
        agents = map(self._agents.get, names)
        has_default = any_seed and not any(map(is_users_bot, agents))
        return list(dict.fromkeys([self._everyone.seed, *[0] * has_default]))

    def _stored(self, names: tuple[str, ...], any_seed: bool) -> Meeting:
        for seed in self._seeds(names, any_seed):
            for key, is_swapped in self._keys(names, seed).items():
                if duel := self._journal.stored(key, seed):
                    batches = [x.from_other_side() if is_swapped else x for x in duel.batches]
                    is_new = duel.is_old or seed != self._everyone.seed
                    first = batches[0].numbers.start
                    return Meeting(names, duel.seed, first, batches, duel.played_in, is_new)
        return self._new(names)

    def _keys(self, names: Sequence[str], seed: int) -> dict[str, bool]:
        """Today's and the older ones, with whether the agents were in the other order."""
        old_digest = functools.partial(self._digest, self._old_code, seed)
        old = old_duel_keys(self._journal, names, self._first_game, old_digest)
        key = "pair-" + self._digest(None, seed, names, self._first_game)
        return {key: False} | dict(old if self._journal.folder else ())

    def _digest(self, code: Any, seed: int, names: Sequence[str], first: int, *games: int) -> str:
        """A hash and a level tell an agent at once from an earlier one of its name."""
        everyone, keys = self._everyone, []
        game = everyone.rules.stored(), deals.start_facts(everyone.start_card)
        for name in names:
            own = [str(getattr(self._agents[name], key, "")) for key in ("code", "hash", "level")]
            version = [str(code(name)), *own[1:]] if code else own
            keys.append(digest(name, version, seed, *games, *game, *astuple(self._limits)))
        return digest(keys, first, self._batch(names))


def _files_are_same(meeting: Meeting) -> bool:
    read = {each for batch in meeting.batches for each in batch.files_read.items()}
    return all(digest_of(path) == known for path, known in read)


def _checked_deals(batches: list[DuelBatch], whole: bool) -> Iterator[tuple[range, np.ndarray]]:
    """The first deals' numbers and totals, in the batches in which they were played."""
    count = sum(len(batch.numbers) for batch in batches)
    seconds = sum(sum(batch.seconds) for batch in batches)
    share = max(_CHECKED_SHARE, _CHECKED_SECONDS / max(seconds, _CHECKED_SECONDS))
    left = max(math.ceil(share * count), _CHECKED_DEALS)
    for batch in batches:
        if left > 0:
            part = slice(None if whole else left)
            yield batch.numbers[part], batch.totals[part]
        left -= len(batch.numbers)
