"""Holds a request until its game changes, and knows whether a room's players are there.

A change in this worker wakes its requests at once. To see those of other workers and replicas, one
query asks four times a second which rooms have just changed. A slower one goes through every
watched game: it brings the players' presence, and whatever a replica's wrong clock hid.
"""

import asyncio
import contextlib
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy.exc import SQLAlchemyError
from starlette.requests import Request

from yatzy_agents.practice.game import Game
from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.store.queries import Store

MOST_WAITING = 10_000
_TICK_SECONDS, _LONGEST_ROUND_SECONDS = 0.25, 5
_TOGETHER_SECONDS = 2  # long waits end in batches, which costs much less than one by one
_LATELY_SECONDS = 2  # allows for a slow commit, and for clocks that differ
#: In units of `--away-after`: how often all watched games are gone through, when a player shows as
#: away, and how long one who is there may take over a move.
_ROUND, _AWAY, _IDLE = 1 / 24, 1 / 4, 5


@dataclass(eq=False)
class _Waiter:
    game: Game
    seat: int
    presence: str | None
    woken: asyncio.Event


class LongPoll:
    def __init__(self, store: Store, away_after: float) -> None:
        self._store, self._away_after = store, away_after
        self._waiters: dict[str, set[_Waiter]] = {}
        self._count, self._is_stopping = 0, False
        self._seen: tuple[set[str], set[str]] = (set(), set())  # by seat, and yet to be stored
        self._awake_since = time.time()  # nobody is to blame for the server's own absence

    def presence(self, game: Game, seat: int) -> str | None:
        """The other player's, in a room under way. Once they have `left`, the game can be ended."""
        if (deadline := self.move_by(game)) is None:
            return None
        if game.turn != seat and time.time() > deadline:
            return "left"
        return "away" if self._is_away(game, 1 - seat) else "here"

    def move_by(self, game: Game) -> float | None:
        """In a room under way, the time after which the player to move counts as having left."""
        if game.level or game.finished or not game.is_full:
            return None
        moved = max(game.updated, self._awake_since)
        deadline = moved + _IDLE * self._away_after
        if self._is_away(game, game.turn):
            return min(max(game.seen[game.turn], moved) + self._away_after, deadline)
        return deadline

    def _is_away(self, game: Game, seat: int) -> bool:
        seen = max(game.seen[seat] or game.updated, self._awake_since)
        return time.time() > seen + _AWAY * self._away_after

    def is_known(self, game: Game, seat: int, revision: object, presence: str | None) -> bool:
        """Whether a client knows the game as it is. Without a `presence`, any will do."""
        is_same_presence = not presence or presence == self.presence(game, seat)
        return str(revision) == str(game.shown_revision) and is_same_presence

    def note_seen(self, game: Game, seat: int, rounds: float = 3) -> None:
        """It is stored unless the player was seen within so many rounds."""
        is_due = time.time() > game.seen[seat] + rounds * _ROUND * self._away_after
        if is_due and game.level is None and not game.finished:
            game.seen[seat] = time.time()
            self._seen[seat].add(game.id)

    def wake(self, game_id: str) -> None:
        for waiter in self._waiters.get(game_id, ()):
            waiter.woken.set()

    async def wait(
        self, request: Request, seats: Sequence[tuple[Game, int]], seconds: float
    ) -> bool:
        """Until one of the games or its other player's presence changes, or the client goes. False
        if the time is up first."""
        if self._count >= MOST_WAITING:
            message = f"{MOST_WAITING:,} requests are waiting, the limit: try again"
            raise Refusal(429, "busy", message, {"retry-after": "5"})
        request.scope["logged"]["waited"], woken = True, asyncio.Event()
        waiters = [_Waiter(game, seat, self.presence(game, seat), woken) for game, seat in seats]
        for waiter in waiters:
            self._waiters.setdefault(waiter.game.id, set()).add(waiter)
        self._count += 1
        listening = asyncio.create_task(_wake_when_gone(request, woken))
        end = asyncio.get_running_loop().time() + (0 if self._is_stopping else seconds)
        end -= end % _TOGETHER_SECONDS if seconds > 2 * _TOGETHER_SECONDS else 0
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(end):
                    await woken.wait()
            return woken.is_set()
        finally:
            listening.cancel()
            self._count -= 1
            for waiter in waiters:
                self._waiters[waiter.game.id].remove(waiter)
                if not self._waiters[waiter.game.id]:
                    del self._waiters[waiter.game.id]

    async def run(self) -> None:
        store, next_round = self._store, 0.0
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            try:
                if self._waiters and time.monotonic() > next_round:
                    pause = min(_ROUND * self._away_after, _LONGEST_ROUND_SECONDS)
                    next_round = time.monotonic() + pause
                    await self._go_through_all()
                elif self._waiters:
                    for game_id, revision in await store.rooms_changed_within(_LATELY_SECONDS):
                        for waiter in self._waiters.get(game_id, ()):
                            if revision > waiter.game.revision:
                                waiter.woken.set()
                for seat, seen in enumerate(self._seen):
                    if ids := sorted(seen):
                        seen.clear()
                        await store.chore(store.mark_seen, ids, seat)
            except SQLAlchemyError:  # the cleanup's check reports it
                self._awake_since = time.time()

    async def _go_through_all(self) -> None:
        gone = set(self._waiters)
        for game_id, revision, *seen in await self._store.chore(self._store.standings, [*gone]):
            gone.remove(game_id)
            for waiter in self._waiters.get(game_id, ()):
                game, seat = waiter.game, waiter.seat
                game.seen = list(seen)
                self.note_seen(game, seat, 1.5)  # early, so that all are stored in one statement
                if revision > game.revision or self.presence(game, seat) != waiter.presence:
                    waiter.woken.set()
        for game_id in gone:
            self.wake(game_id)

    def _stop(self) -> None:
        self._is_stopping = True
        for game_id in self._waiters:
            self.wake(game_id)

    @contextlib.contextmanager
    def stopping_with_the_server(self) -> Iterator[None]:
        """On a signal, uvicorn waits for all requests before it tells the app."""
        loop, earlier = asyncio.get_running_loop(), dict[int, Any]()

        def handle(number: int, frame: Any) -> None:
            loop.call_soon_threadsafe(self._stop)
            earlier[number](number, frame)

        if threading.current_thread() is threading.main_thread():
            for stop in (signal.SIGINT, signal.SIGTERM):
                if callable(signal.getsignal(stop)):
                    earlier[stop] = signal.signal(stop, handle)
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)


async def _wake_when_gone(request: Request, woken: asyncio.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    woken.set()
