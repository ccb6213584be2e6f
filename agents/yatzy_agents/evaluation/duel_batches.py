"""Plays one batch of a duel's deals: each twice, with the seats swapped."""

import os
import time
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from yatzy_agents.bots.asking import actions_in
from yatzy_agents.bots.external import OutsideBot
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.entries import Lineup
from yatzy_agents.evaluation.luck import Estimator, Luck, weighted
from yatzy_agents.evaluation.move_logs import CostlyGame, LoggedGame, MoveLog
from yatzy_agents.evaluation.records import Record
from yatzy_agents.players.loading import win_estimator
from yatzy_env.rules.transition import outcome

#: Those of a batch. The last three may be None, as in a duel from a journal of version 1.
ARRAYS = ("totals", "results", "luck", "unscaled_luck", "given_away", "actions")


@dataclass
class DuelBatch:
    """The results of one batch of deals, as `on_batch` gets them.

    Arrays are [deal, the first agent's seat], from that agent's side.
    """

    numbers: range
    totals: np.ndarray  # with a last axis: its own, and the other agent's
    results: np.ndarray  # 1, 0.5 or 0
    luck: np.ndarray
    records: list[Record]
    seconds: Sequence[float] = (0, 0)  # that each agent took
    moves: Sequence[int] = (0, 0)  # that each made
    unscaled_luck: np.ndarray | None = None
    given_away: np.ndarray | None = None  # as `totals`: the estimated chance of winning
    actions: np.ndarray | None = None  # with a last axis, as in a `MoveLog`
    files_read: dict[str, str | None] = field(default_factory=dict)  # by its bots

    def __repr__(self) -> str:
        return f"<DuelBatch of {len(self.numbers):,} deals, from number {self.numbers.start}>"

    def from_other_side(self) -> "DuelBatch":
        """As if the two agents had been named in the other order."""

        def swapped(name: str) -> np.ndarray | None:
            if (array := getattr(self, name)) is None:
                return None
            if name in ("totals", "given_away"):
                return array[:, ::-1, ::-1]
            return array[:, ::-1] if name == "actions" else (name == "results") - array[:, ::-1]

        arrays: dict = {name: swapped(name) for name in ARRAYS}
        return replace(self, seconds=self.seconds[::-1], moves=self.moves[::-1], **arrays)

    def cut(self, count: int) -> "DuelBatch":
        """As if only its first deals had been played."""
        if count >= len(self.numbers):
            return self
        held = {name: getattr(self, name) for name in ARRAYS}
        arrays: dict = {name: each[:count] for name, each in held.items() if each is not None}
        return replace(self, numbers=self.numbers[:count], **arrays)._rescaled()

    def joined(self, more: "DuelBatch") -> "DuelBatch":
        """As if it had been played as one batch with the deals that follow it."""
        arrays: dict = {
            name: np.concatenate([getattr(x, name) for x in (self, more)]) for name in ARRAYS
        }
        return replace(
            self,
            numbers=range(self.numbers.start, more.numbers.stop),
            seconds=np.add(self.seconds, more.seconds).tolist(),
            moves=np.add(self.moves, more.moves).tolist(),
            files_read=more.files_read | self.files_read,
            **arrays,
        )._rescaled()

    def _rescaled(self) -> "DuelBatch":
        if self.unscaled_luck is not None:
            self.luck = weighted(self.unscaled_luck, self.results)
        return self

    def game(self, lineup: Lineup, slot: int) -> LoggedGame:
        """Slot 2i is deal i with the first agent in seat 0, and slot 2i + 1 with it in seat 1."""
        assert self.actions is not None
        deal, seat = divmod(slot, 2)
        players, actions = lineup.names[:: 1 - 2 * seat], self.actions[deal, seat].copy()
        return LoggedGame(players, lineup.rules, lineup.seed, self.numbers[deal], actions)

    def with_records(self, lineup: Lineup, count: int) -> "DuelBatch":
        """Of its first games."""
        slots = range(count if self.actions is not None else 0)
        return replace(self, records=[self.game(lineup, slot).record() for slot in slots])

    def costliest(self, lineup: Lineup, agent: int) -> CostlyGame | None:
        if self.given_away is None or lineup.start_card:
            return None
        slot = int((costs := self.given_away[..., agent].ravel()).argmax())
        return CostlyGame(float(costs[slot]), slot % 2 ^ agent, self.game(lineup, slot))


class DuelGames:
    """Its slots are as in `DuelBatch.game`."""

    def __init__(self, lineup: Lineup, numbers: range) -> None:
        self.games = lineup.dealt(np.repeat(numbers, 2), seats=2)
        self.seconds, self.move_counts = [0.0, 0.0], [0, 0]  # by agent
        self._players = lineup.players

    def moves(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Plays to the end. It gives the slots and their actions just before each step."""
        games = self.games
        while len(moving := deals.slots_to_move(games)):
            actions, mover = np.zeros(len(moving), np.int64), games.seat[moving] ^ (moving % 2)
            for index, (name, agent) in enumerate(self._players):
                if len(own := moving[mover == index]):
                    start = time.perf_counter()
                    actions[mover == index] = actions_in(agent, games, own, name)
                    self.seconds[index] += time.perf_counter() - start
                    self.move_counts[index] += len(own)
            yield moving, actions
            games.step(actions, which=moving)


def by_agent(by_seat: np.ndarray) -> np.ndarray:
    """From [slot, seat] to [deal, the first agent's seat, agent]."""
    paired = by_seat.reshape(-1, 2, 2).copy()
    paired[:, 1] = paired[:, 1, ::-1]
    return paired


def totals_of(lineup: Lineup, numbers: range) -> np.ndarray:
    """Those that `play_duel` would give, in less time."""
    playing = DuelGames(lineup, numbers)
    for _ in playing.moves():
        pass
    return by_agent(playing.games.totals)


def files_read_by(lineup: Lineup) -> dict[str, str | None]:
    """Paths are from the working folder, so that a copy of a league checks its own files."""
    read = ChainMap(*(each.files_read for each in lineup.agents if isinstance(each, OutsideBot)))
    here = Path.cwd()
    return {
        os.path.relpath(path) if Path(path).anchor == here.anchor else path: digest
        for path, digest in read.items()
    }


def play_duel(lineup: Lineup, estimator: Estimator | None, numbers: range) -> DuelBatch:
    playing = DuelGames(lineup, numbers)
    games, log = playing.games, MoveLog(playing.games)
    luck = Luck(estimator or win_estimator(lineup.rules), len(games))
    for slots, actions in playing.moves():
        log.note(slots, actions)
        luck.note(games, slots, actions)
    totals = by_agent(games.totals)
    results = (outcome(totals[..., 0] - totals[..., 1]) + 1) / 2
    own_luck = luck.first_seat.reshape(-1, 2) * [1, -1]
    return DuelBatch(
        numbers,
        totals,
        results,
        weighted(own_luck, results),
        [],
        playing.seconds,
        playing.move_counts,
        own_luck,
        by_agent(luck.given_away),
        log.actions.reshape(len(numbers), 2, -1),
        files_read_by(lineup),
    )
