"""Copies a server's games from SQLite to PostgreSQL, or from a backup to SQLite."""

import contextlib
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from yatzy_agents.practice.game import Game
from yatzy_agents.practice.history import follows
from yatzy_agents.practice.store import sqlite_files
from yatzy_agents.practice.store.database import (
    FILE_NAME,
    LaterSchemaError,
    check_version,
    is_locked,
    reason_of,
)
from yatzy_agents.practice.store.queries import Store, game_of
from yatzy_env.errors import YatzyError
from yatzy_env.files import scratch_in

_PAGE = 500  # games


def _database_in(folder: Path) -> Path:
    if folder.is_file():
        raise YatzyError(f"--data takes the folder that holds {FILE_NAME}: {folder.parent}")
    return folder / FILE_NAME


def restore(backup: Path, folder: Path) -> tuple[int, Path | None]:
    """Returns the number of games, and where the database that they replaced is kept."""
    path = _database_in(folder)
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
    path = _database_in(Path(folder))
    if not path.is_file():
        raise YatzyError(f"there is no {FILE_NAME} in {folder}: give the server's --data")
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
    temporary = Path(tempfile.gettempdir())
    with contextlib.ExitStack() as stack:
        try:
            scratch = stack.enter_context(scratch_in(temporary))
            scratch.mkdir(0o700)
            copy = sqlite_files.snapshot(path, scratch)
        except OSError as error:
            raise YatzyError(
                f"cannot copy {path} into {temporary}: {reason_of(error)}; check that it can "
                "be read, or set TMPDIR to a folder with room for it"
            ) from None
        with contextlib.closing(sqlite3.connect(copy)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version < 1:
                raise sqlite3.DatabaseError("it has no schema version")
            check_version(version, path)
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
