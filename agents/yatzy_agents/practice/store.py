"""The games. Several workers may share SQLite's file, and several machines PostgreSQL."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from yatzy_agents.practice.database import CONNECTIONS, FILE_NAME, Database, reason_of
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.settings import ROOM_IDLE_SECONDS
from yatzy_agents.practice.shortcuts import ImpatientConnection, result_of
from yatzy_env.errors import YatzyError

_AT_ONCE = 900  # ids in one statement; SQLite before 3.32 takes 999 values
_FAILURE_SECONDS = 10  # for which a failed write counts against readiness
Result = TypeVar("Result")


def _parts(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[first : first + _AT_ONCE] for first in range(0, len(ids), _AT_ONCE))


def _columns(game: Game) -> dict[str, Any]:
    return {
        "revision": game.revision,
        "open_room": game.level is None and not game.finished,
        "room": game.level is None,
        "updated": game.updated,
        "state": game.to_json(),
        "unplayed": not (game.steps or game.take_backs),
    }


def _game(state: str, updated: float, *seen: float) -> Game:
    game = Game.from_json(state)
    game.updated, game.seen = updated, list(seen)
    return game


class Store:
    def __init__(self, folder: Path | str, database: str | None = None) -> None:
        self.database = Database(folder, database)
        self._writers = ThreadPoolExecutor(1 if self.database.is_file else CONNECTIONS, "store")
        self._chores = ThreadPoolExecutor(1, "chores")  # so that no move waits behind a long one
        self._failure = (-float("inf"), "")  # when a write last failed, and why
        self.games = games = self.database.games
        self._has_id = games.c.id == sql.bindparam("game")
        self._among = games.c.id.in_(sql.bindparam("games", expanding=True))
        self._games = sql.select(games.c.state, games.c.updated, games.c.seen_0, games.c.seen_1)
        self._select = self._games.where(self._has_id)
        self._update = games.update().where(self._has_id, games.c.revision == sql.bindparam("was"))
        written: dict[str, Any] = {name: sql.bindparam(name) for name in _columns(Game(None))}
        self._replace = self._update.values(written)
        self._insert = games.insert().values(written | {"id": sql.bindparam("id")})
        self._changed_rooms = sql.select(games.c.id, games.c.revision).where(
            sql.text("room"), games.c.updated > sql.bindparam("since")
        )
        self._open_rooms = (
            sql.select(sql.func.count())
            .where(sql.text("open_room"), games.c.updated > sql.bindparam("since"))
            .scalar_subquery()
        )
        self._impatient = None
        if self.database.is_file:
            frequent = [self._select, self._replace, self._insert, self._changed_rooms]
            self._impatient = ImpatientConnection(self.database.engine, frequent)

    def close(self) -> None:
        self._writers.shutdown()
        self._chores.shutdown()
        if self._impatient:
            self._impatient.close()
        self.database.engine.dispose()

    def _execute(self, statement: Any, values: Any = None, retries: int = 1) -> Any:
        """The rows, or how many were changed. It outlives a restart of the database's server."""
        try:
            with self.database.engine.connect() as connection:
                return result_of(connection, statement, values)
        except DBAPIError as error:
            if error.connection_invalidated and retries:
                return self._execute(statement, values, retries - 1)
            if not statement.is_select:
                self._failure = (time.monotonic(), reason_of(error))
            raise

    async def _run(self, statement: Any, values: Any = None) -> Any:
        if self._impatient and (result := self._impatient.attempt(statement, values)) is not None:
            return result
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._writers, self._execute, statement, values)

    async def chore(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Run one of the methods that block, off the event loop."""
        return await asyncio.get_running_loop().run_in_executor(self._chores, work, *arguments)

    async def add(self, game: Game, max_rooms: int) -> bool:
        """False if it is a room, and too many are open."""
        game.updated = time.time()
        values = _columns(game) | {"id": game.id}
        if not values["open_room"]:
            return bool(await self._run(self._insert, values))
        row = sql.select(*(sql.literal(value, self.games.c[k].type) for k, value in values.items()))
        insert = self.games.insert().from_select([*values], row.where(self._open_rooms < max_rooms))
        return bool(await self._run(insert, {"since": game.updated - ROOM_IDLE_SECONDS}))

    def get(self, game_id: str) -> Game | None:
        found = _is_id(game_id) and self._execute(self._select, {"game": game_id})
        return _game(*found[0]) if found else None

    async def read(self, game_id: str) -> Game | None:
        """As `get`, without blocking."""
        found = _is_id(game_id) and await self._run(self._select, {"game": game_id})
        return _game(*found[0]) if found else None

    async def replace(self, game: Game) -> bool:
        """False, with nothing stored, if another request changed the game since it was read."""
        game.revision, game.updated = game.revision + 1, time.time()
        values = _columns(game) | {"game": game.id, "was": game.revision - 1}
        return bool(await self._run(self._replace, values))

    async def rooms_changed_within(self, seconds: float) -> list[Any]:
        """Each one's id and revision."""
        return await self._run(self._changed_rooms, {"since": time.time() - seconds})

    def get_many(self, ids: Sequence[str]) -> dict[str, Game]:
        games = (_game(*row) for row in self._rows(self._games, ids))
        return {game.id: game for game in games}

    def standings(self, ids: Sequence[str]) -> list[Any]:
        """Each game's id and revision, and when its two seats were seen."""
        names = ("id", "revision", "seen_0", "seen_1")
        return self._rows(sql.select(*(self.games.c[name] for name in names)), ids)

    def _rows(self, select: Any, ids: Sequence[str]) -> list[Any]:
        select, ids = select.where(self._among), list(filter(_is_id, ids))
        return [row for part in _parts(ids) for row in self._execute(select, {"games": part})]

    def mark_seen(self, ids: Sequence[str], seat: int) -> None:
        update = self.games.update().where(self._among).values({f"seen_{seat}": time.time()})
        for part in _parts(ids):
            self._execute(update, {"games": part})

    def delete_older(self, seconds: float) -> int:
        """Some of the games with no move for so long. Call it until it returns 0."""
        is_old = self.games.c.updated < time.time() - seconds
        return self._delete(sql.select(self.games.c.id).where(is_old), is_old)

    def delete_unplayed(self, keep: int) -> int:
        """Some of the games without a move, beyond the newest. Call it until it returns 0."""
        unplayed = sql.select(self.games.c.id).where(sql.text("unplayed"))
        beyond = unplayed.order_by(self.games.c.updated.desc()).offset(keep)
        return self._delete(beyond, self.games.c.unplayed)

    def _delete(self, chosen: Any, is_still_so: Any) -> int:
        ids = [row.id for row in self._execute(chosen.limit(_AT_ONCE))]
        delete = self.games.delete().where(self._among, is_still_so)
        return self._execute(delete, {"games": ids}) if ids else 0

    def why_not_ready(self) -> str | None:
        """Tries a write. A full disk may pass that, so a game's write that failed counts too."""
        when, reason = earlier = self._failure
        try:
            self._execute(self.database.facts.update().values(checked=time.time()))
        except SQLAlchemyError as error:
            self._failure = earlier
            return reason_of(error)
        return reason if time.monotonic() < when + _FAILURE_SECONDS else None

    def copy_from(self, source: "Store") -> dict[str, int]:
        """Counts the games that it `copied`, and those `already_there`, as new or newer."""
        counts, last, games = {"copied": 0, "already_there": 0}, "", source.games
        page = sql.select(games).where(games.c.id > sql.bindparam("last")).order_by(games.c.id)
        while rows := source._execute(page.limit(_AT_ONCE), {"last": last}):
            held = {each.id: each.revision for each in self.standings([row.id for row in rows])}
            if new := [row._asdict() for row in rows if row.id not in held]:
                self._execute(self.games.insert(), new)
            later = [row for row in rows if held.get(row.id, row.revision) < row.revision]
            for row in later:
                self._execute(self._update, row._asdict() | {"game": row.id, "was": held[row.id]})
            counts["copied"] += len(new) + len(later)
            counts["already_there"] += len(rows) - len(new) - len(later)
            last = rows[-1].id
        return counts


def _is_id(text: str) -> bool:
    """PostgreSQL would refuse some other texts, rather than find nothing."""
    return text.isascii() and text.isprintable()


def copy_games(folder: Path | str, database: str) -> dict[str, int]:
    """From SQLite to PostgreSQL. It can be repeated, and never undoes a later move."""
    if Path(folder).is_file():
        raise YatzyError(f"--data takes the folder that holds {FILE_NAME}: {Path(folder).parent}")
    if not (Path(folder) / FILE_NAME).is_file():
        raise YatzyError(f"there is no {FILE_NAME} in {folder}: give the server's --data")
    target = Store(folder, database)
    try:
        source = Store(folder)
        try:
            return target.copy_from(source)
        finally:
            source.close()
    except SQLAlchemyError as error:
        raise YatzyError(f"the copy stopped: {reason_of(error)}; run it again to go on") from None
    finally:
        target.close()
