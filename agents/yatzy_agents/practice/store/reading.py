"""Reads a whole database beside its server, without making, migrating or locking anything."""

import contextlib
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from yatzy_agents.practice.store import sqlite_files
from yatzy_agents.practice.store.database import (
    FILE_NAME,
    LaterSchemaError,
    check_version,
    name_of,
    postgresql_engine,
    reason_of,
    version_in,
)
from yatzy_agents.practice.store.tables import Tables
from yatzy_env.errors import YatzyError, argument
from yatzy_env.files import scratch_in

_PAGE = 500  # games


def database_in(folder: Path) -> Path:
    if folder.is_file():
        raise YatzyError(
            f"{argument('data')} takes the folder that holds {FILE_NAME}: {folder.parent}"
        )
    return folder / FILE_NAME


def existing_database_in(folder: Path) -> Path:
    if not (path := database_in(folder)).is_file():
        raise YatzyError(
            f"there is no {FILE_NAME} in {folder}: give the server's {argument('data')}"
        )
    return path


@contextlib.contextmanager
def snapshot_of(path: Path) -> Iterator[tuple[sqlite3.Connection, int]]:
    """A connection to a temporary copy of the database, and the version of its schema."""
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
            yield connection, version


def stored_games(folder: Path, url: str | None) -> contextlib.AbstractContextManager[Iterator[str]]:
    """Each game's JSON as it was at one moment, in the order of their last changes."""
    return _in_sqlite(folder) if url is None else _in_postgresql(url)


@contextlib.contextmanager
def _in_sqlite(folder: Path) -> Iterator[Iterator[str]]:
    path = existing_database_in(folder)
    try:
        with snapshot_of(path) as (connection, _):
            # Bytes that are no UTF-8 then spoil one game, and do not end the reading.
            connection.text_factory = lambda data: data.decode(errors="replace")
            order = connection.execute("SELECT rowid FROM games ORDER BY updated, rowid")
            one = "SELECT state FROM games WHERE rowid = ?"  # so that the sorting holds no game
            yield (connection.execute(one, rowid).fetchone()[0] for rowid in order)
    except LaterSchemaError as error:
        raise YatzyError(str(error)) from None
    except sqlite3.Error as error:
        raise YatzyError(
            f"cannot read games from {path}: {error}; check {argument('data')}"
        ) from None


@contextlib.contextmanager
def _in_postgresql(url: str) -> Iterator[Iterator[str]]:
    engine = postgresql_engine(url)
    tables, cure = Tables(engine.dialect), f"check {argument('database')}"
    try:
        with engine.connect() as connection:
            connection.execution_options(isolation_level="READ COMMITTED", postgresql_readonly=True)
            if not (version := version_in(connection, tables)):
                raise YatzyError(f"no server has kept games in {name_of(engine)}: {cure}")
            check_version(version, name_of(engine))
            select = sql.select(tables.games.c.state).order_by(tables.games.c.updated)
            with connection.execute(select.execution_options(yield_per=_PAGE)) as rows:
                yield iter(rows.scalars())
    except LaterSchemaError as error:
        raise YatzyError(str(error)) from None
    except SQLAlchemyError as error:
        reason = f"cannot read games from {name_of(engine)}: {reason_of(error)}; {cure}"
        raise YatzyError(reason) from None
    finally:
        engine.dispose()
