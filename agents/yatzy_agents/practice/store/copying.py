"""Copies a server's games from SQLite to PostgreSQL, or from a backup to SQLite."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from yatzy_agents.practice.game import Game
from yatzy_agents.practice.history import follows
from yatzy_agents.practice.store import sqlite_files
from yatzy_agents.practice.store.database import FILE_NAME, LaterSchemaError, is_locked, reason_of
from yatzy_agents.practice.store.queries import Store, game_of
from yatzy_agents.practice.store.reading import database_in, existing_database_in, snapshot_of
from yatzy_env.errors import YatzyError

_PAGE = 500  # games


def restore(backup: Path, folder: Path) -> tuple[int, Path | None]:
    """Returns the number of games, and where the database that they replaced is kept."""
    path = database_in(folder)
    if not backup.is_file():
        raise YatzyError(f"there is no file {backup}: name a backup of {FILE_NAME}")
    if path.exists() and path.samefile(backup):
        raise YatzyError(f"{backup} is the database itself: name a backup of it")
    try:
        with _rows_in(backup) as rows:
            if rows.connection.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
            return sum(1 for _ in rows), _overwrite(path, rows.connection)
    except LaterSchemaError as error:
        raise YatzyError(str(error)) from None
    except sqlite3.Error as error:
        raise YatzyError(
            f"{backup} is no whole Yatzy database ({reason_of(error)}): name another backup"
        ) from None


def _overwrite(path: Path, source: sqlite3.Connection) -> Path | None:
    try:
        sqlite_files.make_folder(path.parent)
        return sqlite_files.overwrite(path, source)
    except (OSError, sqlite3.Error) as error:
        if is_locked(error):
            raise YatzyError(f"{path} is in use: stop its server, and try again") from None
        raise YatzyError(
            f"cannot replace {path}: {reason_of(error)}; check that its folder can be written, "
            "and has room for two more copies"
        ) from None


def copy_games(folder: Path | str, database: str) -> dict[str, int]:
    """Counts the games that it `copied`, those `already_there` in the same or a later state, and
    those that have `diverged`, which stay as they are. Either side may be in use."""
    path = existing_database_in(Path(folder))
    counts = {"copied": 0, "already_there": 0, "diverged": 0}
    try:
        with _rows_in(path) as rows, contextlib.closing(Store(folder, database)) as target:
            while games := [game_of(*row) for row in rows.fetchmany(_PAGE)]:
                held = target.get_many([game.id for game in games])
                missing = [game for game in games if game.id not in held]
                target.insert_missing(missing)
                counts["copied"] += len(missing)
                for game in games:
                    if game.id in held:
                        counts[_bring_up_to_date(target, held[game.id], game)] += 1
    except LaterSchemaError as error:
        raise YatzyError(str(error)) from None
    except SQLAlchemyError as error:
        raise YatzyError(f"the copy stopped: {reason_of(error)}; run it again to go on") from None
    except sqlite3.Error as error:
        raise YatzyError(f"cannot read games from {path}: {error}; check --data") from None
    return counts


@contextlib.contextmanager
def _rows_in(path: Path) -> Iterator[sqlite3.Cursor]:
    """The arguments of `game_of` for each game, from a snapshot of the database."""
    with snapshot_of(path) as (connection, version):
        seen = "0, 0" if version == 1 else "seen_0, seen_1"
        yield connection.execute(f"SELECT state, updated, {seen} FROM games")


def _bring_up_to_date(target: Store, held: Game | None, game: Game) -> str:
    """Returns the name of the count that it falls under."""
    while held is not None:
        is_behind, is_ahead = follows(game, held), follows(held, game)
        if is_behind and is_ahead:  # the same play, so the one that was stored more often stands
            is_ahead = held.revision >= game.revision
        if is_ahead:
            return "already_there"
        if not is_behind:
            return "diverged"
        game.revision = max(game.revision, held.revision + 1)  # servers see a change by it
        if target.overwrite(game, held.revision):
            return "copied"
        held = target.get(game.id)  # a server has just changed it, or deleted it
    target.insert_missing([game])
    return "copied"
