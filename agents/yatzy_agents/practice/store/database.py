"""The games' database, in SQLite or PostgreSQL: its connections, transactions and version."""

import contextlib
import enum
import itertools
import logging
import re
import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError, SQLAlchemyError

from yatzy_agents.extras import require
from yatzy_agents.practice.store import migrations, sqlite_files
from yatzy_agents.practice.store.tables import VERSION, Tables
from yatzy_env.errors import YatzyError, argument
from yatzy_env.files.writing import flush_folder

FILE_NAME = "yatzy.sqlite3"
_OPTIONS: dict[str, Any] = {
    "isolation_level": "AUTOCOMMIT",
    "hide_parameters": True,
    "execution_options": {"preserve_rowcount": True},  # also of an insert
}
CONNECTIONS = 4  # to PostgreSQL, of each worker
LOCK_SECONDS = 10  # for which to wait for another writer of SQLite's file
_DOUBT_SECONDS = 10  # for which to seek a database that went away in the middle of a commit
#: Whatever the database's defaults, each statement sees all earlier commits, and the commit is
#: flushed. A lost connection cannot keep its locks. No setting outlasts the transaction, since a
#: pooler then hands the connection to another client.
_BEGIN_IN_POSTGRESQL = """
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = '10s';
    SELECT set_config('synchronous_commit', 'on', true)
        WHERE current_setting('synchronous_commit') = 'off'
"""
_log = logging.getLogger("yatzy")
Result = TypeVar("Result")
#: A transaction's statements. The flag says that an earlier attempt may have been committed.
Work = Callable[[sql.Connection, bool], Result]


class Lock(enum.IntEnum):
    """Keys of PostgreSQL's advisory locks."""

    SCHEMA = 0x7A7A
    ROOMS = 0x7A7B


class LaterSchemaError(SQLAlchemyError):
    """The database is from a later release."""


def check_version(version: int, name: object) -> None:
    if version > VERSION:
        raise LaterSchemaError(
            f"{name} has schema version {version}, from a later release: upgrade yatzy-env"
        )


def version_in(connection: sql.Connection, tables: Tables) -> int:
    """Of the schema. It is 0 in a database that no server has used."""
    if connection.dialect.name == "sqlite":
        return connection.exec_driver_sql("PRAGMA user_version").scalar_one()
    if not sql.inspect(connection).has_table(tables.facts.name):
        return 0
    return connection.execute(sql.select(tables.facts.c.version)).scalar_one()


def name_of(engine: sql.Engine) -> sql.URL:
    """A PostgreSQL database's address, which prints without its password."""
    return engine.url.set("postgresql", query={})


def reason_of(error: Exception) -> str:
    """One line, with neither the statement nor its values."""
    cause = getattr(error, "orig", None) or getattr(error, "strerror", None) or error
    return str(cause).strip().partition("\n")[0]


class Database:
    """With `may_be_down`, one that cannot be reached yet is opened at its first use instead."""

    def __init__(
        self, folder: Path | str, url: str | None = None, may_be_down: bool = False
    ) -> None:
        self.is_file, self._path = url is None, Path(folder) / FILE_NAME
        self.engine = _sqlite(self._path) if url is None else postgresql_engine(url)
        self.name = self._path if self.is_file else name_of(self.engine)
        self.tables = Tables(self.engine.dialect)
        self.is_open = False
        try:
            if self.is_file:
                sqlite_files.make_folder(self._path.parent)
            self._open()
        except (OSError, SQLAlchemyError, YatzyError) as error:
            self.engine.dispose()
            is_down = is_locked(error) if self.is_file else isinstance(error, OperationalError)
            if not (is_down and may_be_down):
                raise self._refusal(error) from None

    def _refusal(self, error: Exception) -> YatzyError:
        if isinstance(error, LaterSchemaError | YatzyError):
            return YatzyError(str(error))
        cure = (
            f"choose another {argument('data')}"
            if self.is_file
            else f"check {argument('database')}"
        )
        if is_locked(error):
            cure = "close the other program that has it open, and try again"
        return YatzyError(f"cannot keep games in {self.name}: {reason_of(error)}; {cure}")

    def read(self, select: Any, values: Any = None, retries: int = 1) -> Sequence[Any]:
        """The rows. It outlives a restart of the database's server."""
        self._open()
        try:
            with self.engine.connect() as connection:
                return connection.execute(select, values).all()
        except DBAPIError as error:
            if error.connection_invalidated and retries:
                return self.read(select, values, retries - 1)
            raise

    def write(self, work: Work[Result]) -> Result:
        """Do the work in one transaction. If the connection breaks, it is done again."""
        self._open()
        return self._transact(work)

    def _transact(self, work: Work[Result]) -> Result:
        begin = "BEGIN IMMEDIATE" if self.is_file else _BEGIN_IN_POSTGRESQL
        in_doubt_until, attempts = 0.0, itertools.count(1)
        while True:
            attempt, is_committing = next(attempts), False
            try:
                with self.engine.connect() as connection:
                    connection.exec_driver_sql(begin)
                    result = work(connection, bool(in_doubt_until))
                    is_committing = True
                    connection.exec_driver_sql("COMMIT")
                    return result
            except DBAPIError as error:
                is_broken = error.connection_invalidated
                if is_broken and is_committing and not in_doubt_until:
                    in_doubt_until = time.monotonic() + _DOUBT_SECONDS
                is_away = is_broken or isinstance(error, OperationalError)
                if is_away and time.monotonic() < in_doubt_until:
                    time.sleep(0.1)
                elif not is_broken or attempt > 1:
                    raise

    def lock(self, connection: sql.Connection, key: Lock) -> None:
        """Hold it until the transaction ends. In SQLite, every write holds the one lock."""
        if not self.is_file:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({key.value})")

    def insert_unless_there(self, table: sql.Table) -> sql.Insert:
        insert: Any = sqlite.insert if self.is_file else postgresql.insert
        return insert(table).on_conflict_do_nothing()

    def _open(self) -> None:
        if self.is_open:
            return
        self._transact(lambda connection, _: self._migrate(connection))
        if self.is_file:
            with self.engine.connect() as connection:
                _switch_to_wal(connection)
            flush_folder(self._path.parent)
        self.is_open = True

    def _migrate(self, connection: sql.Connection) -> None:
        self.lock(connection, Lock.SCHEMA)
        version = version_in(connection, self.tables)
        check_version(version, self.name)
        if version < VERSION:
            if version and self.is_file:  # no PostgreSQL database has an earlier one
                self._back_up(version)
            migrations.upgrade(connection, version)
            connection.execute(self.tables.facts.update().values(version=VERSION))
        if self.is_file:  # always, which shows that the file can be written
            connection.exec_driver_sql(f"PRAGMA user_version = {VERSION}")

    def _back_up(self, version: int) -> None:
        try:
            with contextlib.closing(sqlite3.connect(self._path)) as source:
                backup = sqlite_files.back_up(source, self._path, f"version-{version}")
        except (OSError, sqlite3.Error) as error:
            raise YatzyError(
                f"cannot back up {self.name} before its migration: {reason_of(error)}; "
                "make room for a copy in its folder, and try again"
            ) from None
        _log.warning({"event": "migrating", "version": version, "backup": str(backup.absolute())})


def is_locked(error: Exception) -> bool:
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    return code & 0xFF == sqlite3.SQLITE_BUSY  # the higher bits tell its kinds apart


def _switch_to_wal(connection: sql.Connection) -> None:
    """SQLite fails this statement at once if another is writing, whatever its timeout."""
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError as error:
            if not is_locked(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _sqlite(path: Path) -> sql.Engine:
    address = sql.URL.create("sqlite", database=str(path))
    engine = sql.create_engine(address, connect_args={"timeout": LOCK_SECONDS}, **_OPTIONS)
    sql.event.listen(engine, "connect", lambda new, _: sqlite_files.flush_every_commit(new))
    return engine


def postgresql_engine(url: str) -> sql.Engine:
    try:
        address = sql.make_url(url.strip())
    except (ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("postgres", "postgresql"):
        raise YatzyError(
            f"{argument('database')} takes postgresql://USER:PASSWORD@HOST/NAME; "
            f"for SQLite, give {argument('data')}"
        )
    # A bare @ ends the password, and an error would show the rest of it as the host or the name.
    if re.search("://[^:/]*:[^@]*@[^=]*@", url):
        raise YatzyError(f"in {argument('database')}, write an @ in the password as %40")
    require("postgres")
    limits = {"connect_timeout": "5", "tcp_user_timeout": "10000"}
    address = address.set("postgresql+psycopg", query=limits | dict(address.query))
    always = {
        "client_encoding": "utf8",  # or an SQL_ASCII database would answer in bytes
        "prepare_threshold": None,  # a pooler's next connection would lack a prepared statement
    }
    return sql.create_engine(address, pool_size=CONNECTIONS + 1, connect_args=always, **_OPTIONS)
