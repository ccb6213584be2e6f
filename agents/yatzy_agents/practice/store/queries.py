"""The games. Several workers may share SQLite's file, and several machines PostgreSQL."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from yatzy_agents.practice.game import Game
from yatzy_agents.practice.history import follows
from yatzy_agents.practice.settings import ROOM_IDLE_SECONDS
from yatzy_agents.practice.store.database import CONNECTIONS, Database, Lock, Work, reason_of

_AT_ONCE = 900  # ids in one statement; SQLite before 3.32 takes 999 values
_FAILURE_SECONDS = 10  # for which a failed write counts against readiness
Result = TypeVar("Result")


class TooManyRoomsError(Exception):
    """Nothing was stored."""


def _parts(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[first : first + _AT_ONCE] for first in range(0, len(ids), _AT_ONCE))


def _is_open_room(game: Game) -> bool:
    return game.level is None and not game.finished


def _columns(game: Game) -> dict[str, Any]:
    """Those that a change of the game writes."""
    return {
        "revision": game.revision,
        "open_room": _is_open_room(game),
        "room": game.level is None,
        "updated": game.updated,
        "state": game.to_json(),
        "unplayed": not (game.steps or game.take_backs),
    }


def _row(game: Game) -> dict[str, Any]:
    return _columns(game) | {"id": game.id, "seen_0": game.seen[0], "seen_1": game.seen[1]}


def game_of(state: str, updated: float, *seen: float) -> Game:
    game = Game.from_json(state)
    game.updated, game.seen = updated, list(seen)
    return game


async def _run_in(threads: Executor, work: Callable[..., Result], *arguments: Any) -> Result:
    return await asyncio.get_running_loop().run_in_executor(threads, work, *arguments)


class Store:
    """A write is on the disk when it returns. The methods that are not `async` block."""

    def __init__(
        self, folder: Path | str, database: str | None = None, may_be_down: bool = False
    ) -> None:
        self.database = Database(folder, database, may_be_down)
        self._readers = self._writers = ThreadPoolExecutor(CONNECTIONS, "store")
        if self.database.is_file:  # it takes one writer at a time, and no read waits for that
            self._writers = ThreadPoolExecutor(1, "writer")
        self._chores = ThreadPoolExecutor(1, "chores")  # so that no move waits behind a long one
        self._failure = (-float("inf"), "")  # when a write last failed, and why
        self._unwritten: list[tuple[Game, asyncio.Future[bool]]] = []
        self._writing: asyncio.Task[None] | None = None
        self.games = games = self.database.tables.games
        has_id = games.c.id == sql.bindparam("game")
        self._among = games.c.id.in_(sql.bindparam("games", expanding=True))
        self._games = sql.select(games.c.state, games.c.updated, games.c.seen_0, games.c.seen_1)
        self._select = self._games.where(has_id)
        self._update = games.update().where(has_id, games.c.revision == sql.bindparam("was"))
        self._insert = self.database.insert_unless_there(games)
        is_recent = games.c.updated > sql.bindparam("since")
        self._changed_rooms = sql.select(games.c.id, games.c.revision).where(
            sql.text("room"), is_recent
        )
        self._open_rooms = sql.select(sql.func.count()).where(sql.text("open_room"), is_recent)

    def close(self) -> None:
        for threads in (self._readers, self._writers, self._chores):
            threads.shutdown()
        self.database.engine.dispose()

    def _write(self, work: Work[Result]) -> Result:
        try:
            return self.database.write(work)
        except SQLAlchemyError as error:
            self._failure = (time.monotonic(), reason_of(error))
            raise

    async def chore(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Run one of the methods that block, off the event loop."""
        return await _run_in(self._chores, work, *arguments)

    async def add(self, game: Game, max_rooms: int) -> bool:
        """False if it is a room, and too many are open."""
        game.updated = time.time()

        def work(connection: sql.Connection, _: bool) -> None:
            self._add(connection, game, max_rooms)

        try:
            await _run_in(self._writers, self._write, work)
        except TooManyRoomsError:
            return False
        return True

    def _add(self, connection: sql.Connection, game: Game, max_rooms: int) -> None:
        """Ids are random, so a game that is there already is from an earlier attempt."""
        is_new = connection.execute(self._insert, _row(game)).rowcount
        if is_new and _is_open_room(game):
            self.database.lock(connection, Lock.ROOMS)
            since = game.updated - ROOM_IDLE_SECONDS
            if connection.execute(self._open_rooms, {"since": since}).scalar_one() > max_rooms:
                raise TooManyRoomsError

    def insert_missing(self, games: Sequence[Game]) -> None:
        """Store games as they are, with their times, and whatever the limit on rooms."""
        if rows := list(map(_row, games)):
            self._write(lambda connection, _: connection.execute(self._insert, rows))

    def get(self, game_id: str) -> Game | None:
        found = _is_id(game_id) and self.database.read(self._select, {"game": game_id})
        return game_of(*found[0]) if found else None

    async def read(self, game_id: str) -> Game | None:
        """As `get`, without waiting. SQLite's readers wait for no writer, and handing one to a
        thread would cost more than the read."""
        if self.database.is_file and self.database.is_open:
            return self.get(game_id)
        return await _run_in(self._readers, self.get, game_id)

    async def replace(self, game: Game) -> bool:
        """False, with nothing stored, if another request changed the game since it was read."""
        game.revision, game.updated = game.revision + 1, time.time()
        if not self.database.is_file:
            return await _run_in(self._writers, self.overwrite, game, game.revision - 1)
        self._unwritten.append((game, is_stored := asyncio.get_running_loop().create_future()))
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write_in_groups())
        return await is_stored

    async def _write_in_groups(self) -> None:
        """SQLite takes one writer at a time, so the changes that waited share the next flush."""
        while self._unwritten:
            group, self._unwritten = self._unwritten, []
            results: list[Any]
            try:
                results = await _run_in(
                    self._writers, self._change_all, [game for game, _ in group]
                )
            except Exception as error:
                results = [error] * len(group)
            for (_, is_stored), result in zip(group, results, strict=True):
                if is_stored.cancelled():
                    pass
                elif isinstance(result, Exception):
                    is_stored.set_exception(result)
                else:
                    is_stored.set_result(result)

    def _change_all(self, games: Sequence[Game]) -> list[bool]:
        def work(connection: sql.Connection, _: bool) -> list[bool]:
            return [self._change(connection, game, game.revision - 1) for game in games]

        return self._write(work)

    def overwrite(self, game: Game, was: int) -> bool:
        """Store the game as it is, if the stored one still has the revision `was`."""

        def work(connection: sql.Connection, may_be_done: bool) -> bool:
            if self._change(connection, game, was):
                return True
            stored = may_be_done and self._stored(connection, game.id)
            return isinstance(stored, Game) and follows(stored, game)

        return self._write(work)

    async def add_rematch(self, game: Game, following: Game, max_rooms: int) -> bool:
        """`replace` the one and `add` the other, both or neither. False as from `replace`; it
        raises `TooManyRoomsError` at the limit."""
        game.revision += 1
        game.updated = following.updated = time.time()

        def work(connection: sql.Connection, _: bool) -> bool:
            if not self._change(connection, game, game.revision - 1):
                return self._stored(connection, following.id) is not None
            self._add(connection, following, max_rooms)
            return True

        return await _run_in(self._writers, self._write, work)

    def _change(self, connection: sql.Connection, game: Game, was: int) -> bool:
        values = _columns(game) | {"game": game.id, "was": was}
        return bool(connection.execute(self._update, values).rowcount)

    def _stored(self, connection: sql.Connection, game_id: str) -> Game | None:
        row = connection.execute(self._select, {"game": game_id}).first()
        return None if row is None else game_of(*row)

    async def rooms_changed_within(self, seconds: float) -> Sequence[Any]:
        """Each one's id and revision."""
        values = {"since": time.time() - seconds}
        return await _run_in(self._readers, self.database.read, self._changed_rooms, values)

    def get_many(self, ids: Sequence[str]) -> dict[str, Game]:
        games = (game_of(*row) for row in self._rows(self._games, ids))
        return {game.id: game for game in games}

    async def read_many(self, ids: Sequence[str]) -> dict[str, Game]:
        """As `get_many`, without waiting."""
        if len(ids) == 1:
            return {game.id: game for game in [await self.read(ids[0])] if game}
        return await _run_in(self._readers, self.get_many, ids)

    def standings(self, ids: Sequence[str]) -> list[Any]:
        """Each game's id and revision, and when its two seats were seen."""
        names = ("id", "revision", "seen_0", "seen_1")
        return self._rows(sql.select(*(self.games.c[name] for name in names)), ids)

    def _rows(self, select: Any, ids: Sequence[str]) -> list[Any]:
        select, ids = select.where(self._among), list(filter(_is_id, ids))
        return [row for part in _parts(ids) for row in self.database.read(select, {"games": part})]

    def mark_seen(self, ids: Sequence[str], seat: int) -> None:
        update = self.games.update().where(self._among).values({f"seen_{seat}": time.time()})
        for part in _parts(ids):
            self._write_to(part, update)

    def _write_to(self, ids: Sequence[str], statement: Any) -> None:
        self._write(lambda connection, _: connection.execute(statement, {"games": ids}))

    def delete_older(self, seconds: float) -> int:
        """Some of the games with no move for so long. Call it until it returns 0."""
        games = sql.select(self.games.c.id, self.games.c.updated)
        return self._delete(games.where(self.games.c.updated < time.time() - seconds))

    def delete_unplayed(self, keep: int) -> int:
        """Some of the games without a move, beyond the newest. Call it until it returns 0."""
        unplayed = sql.select(self.games.c.id, self.games.c.updated).where(sql.text("unplayed"))
        beyond = unplayed.order_by(self.games.c.updated.desc()).offset(keep)
        return self._delete(beyond, self.games.c.unplayed)

    def _delete(self, chosen: Any, *is_still_so: Any) -> int:
        """A game that changes after it was chosen, as a room does when a friend joins, stays."""
        if not (rows := self.database.read(chosen.limit(_AT_ONCE))):
            return 0
        ids = [row.id for row in rows]
        is_unchanged = self.games.c.updated <= max(row.updated for row in rows)
        self._write_to(ids, self.games.delete().where(self._among, is_unchanged, *is_still_so))
        return len(ids) - len(self.standings(ids))

    def why_not_ready(self) -> str | None:
        """Tries a write. A full disk may pass that, so a game's write that failed counts too."""
        when, reason = self._failure
        check = self.database.tables.facts.update().values(checked=time.time())
        try:
            self.database.write(lambda connection, _: connection.execute(check))
        except SQLAlchemyError as error:
            return reason_of(error)
        return reason if time.monotonic() < when + _FAILURE_SECONDS else None


def _is_id(text: str) -> bool:
    """PostgreSQL would refuse some other texts, rather than find nothing."""
    return text.isascii() and text.isprintable()
