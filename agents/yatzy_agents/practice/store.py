"""The games, in SQLite. Several workers may share the file."""

import asyncio
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from yatzy_agents.practice.game import Game
from yatzy_agents.practice.settings import ROOM_IDLE_SECONDS
from yatzy_env.errors import YatzyError

FILE_NAME = "yatzy.sqlite3"
#: Entry i takes the schema from version i to i + 1. The version is SQLite's `user_version`.
_MIGRATIONS = (
    (
        """CREATE TABLE games (
            id TEXT PRIMARY KEY,
            revision INTEGER NOT NULL,
            open_room INTEGER NOT NULL,
            updated REAL NOT NULL,
            state TEXT NOT NULL
        )""",
        "CREATE INDEX open_rooms ON games (updated) WHERE open_room",
    ),
)


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    database.execute("BEGIN IMMEDIATE")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > len(_MIGRATIONS):
        database.close()
        raise YatzyError(
            f"{path} has schema version {version}, from a later release: upgrade yatzy-env"
        )
    for migration in _MIGRATIONS[version:]:
        for statement in migration:
            database.execute(statement)
    database.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")
    database.execute("COMMIT")
    # A commit then survives any end of the process. A power cut may lose the last few, no more.
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    return database


class Store:
    def __init__(self, folder: Path | str) -> None:
        path = Path(folder) / FILE_NAME
        try:
            self._database = _connect(path)
            self._reader = sqlite3.connect(path, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", error)
            raise YatzyError(
                f"cannot keep games in {path}: {reason}; choose another --data"
            ) from None
        self._thread = ThreadPoolExecutor(1, "store")

    def close(self) -> None:
        self._thread.shutdown()
        self._reader.close()
        self._database.close()

    async def _run(self, statement: str, *values: Any) -> list[Any]:
        """One statement is one transaction."""
        return await asyncio.get_running_loop().run_in_executor(
            self._thread, lambda: self._database.execute(statement, values).fetchall()
        )

    async def add(self, game: Game, max_rooms: int) -> bool:
        """False if it is a room, and too many are open."""
        now = time.time()
        return bool(
            await self._run(
                "INSERT INTO games SELECT ?1, 0, ?2, ?3, ?4 WHERE NOT ?2 OR "
                "(SELECT count(*) FROM games WHERE open_room AND updated > ?5) < ?6 RETURNING id",
                *(
                    game.id,
                    game.level is None,
                    now,
                    game.to_json(),
                    now - ROOM_IDLE_SECONDS,
                    max_rooms,
                ),
            )
        )

    def get(self, game_id: str) -> Game | None:
        """A read waits for no writer, and is quicker than a hop to another thread."""
        found = self._reader.execute("SELECT state FROM games WHERE id = ?", [game_id]).fetchall()
        return Game.from_json(found[0][0]) if found else None

    async def replace(self, game: Game) -> bool:
        """False, with nothing stored, if another request changed the game since it was read."""
        game.revision += 1
        open_room = game.level is None and not game.finished
        return bool(
            await self._run(
                "UPDATE games SET revision = ?1, open_room = ?2, updated = ?3, state = ?4 "
                "WHERE id = ?5 AND revision = ?1 - 1 RETURNING id",
                *(game.revision, open_room, time.time(), game.to_json(), game.id),
            )
        )
