"""Opens the games' database, in SQLite or PostgreSQL, and brings its schema up to date."""

import sqlite3
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, OperationalError, SQLAlchemyError
from sqlalchemy.schema import CreateColumn

from yatzy_agents.extras import require
from yatzy_env.errors import YatzyError

FILE_NAME = "yatzy.sqlite3"
VERSION = 2
_LOCK = 0x7A7A  # of PostgreSQL's advisory locks, held by the replica that migrates
_ADDED_IN_2 = ("room", "unplayed", "seen_0", "seen_1")
#: Each is by time, and of the games in which that column is true.
_INDEXES = {"open_rooms": "open_room", "rooms": "room", "unplayed_games": "unplayed"}
_OPTIONS: dict[str, Any] = {
    "isolation_level": "AUTOCOMMIT",
    "hide_parameters": True,
    "execution_options": {"preserve_rowcount": True},  # also of an insert
}
CONNECTIONS = 4  # to PostgreSQL, of each worker
LOCK_SECONDS = 10  # for which to wait for another writer of SQLite's file


def reason_of(error: Exception) -> str:
    """One line, with neither the statement nor its values."""
    cause = getattr(error, "orig", None) or getattr(error, "strerror", None) or error
    return str(cause).strip().partition("\n")[0]


class Database:
    """Each statement is a transaction of its own."""

    def __init__(self, folder: Path | str, url: str | None = None) -> None:
        self.is_file, path = url is None, Path(folder) / FILE_NAME
        self.engine = _sqlite(path) if url is None else _postgresql(url)
        self.name = str(path) if self.is_file else self.engine.url.set("postgresql", query={})
        self._declare("" if self.is_file else "yatzy_")  # a site's own tables may be beside them
        try:
            if self.is_file:
                path.parent.mkdir(parents=True, exist_ok=True)
            with self.engine.connect() as connection:
                self._migrate(connection)
        except (OSError, SQLAlchemyError, YatzyError) as error:
            self.engine.dispose()
            if isinstance(error, YatzyError):
                raise
            cure = "choose another --data" if self.is_file else "check --database"
            if _is_locked(error):
                cure = "close the other program that has it open, and try again"
            raise YatzyError(
                f"cannot keep games in {self.name}: {reason_of(error)}; {cure}"
            ) from None

    def _declare(self, prefix: str) -> None:
        self._tables = sql.MetaData()
        self.games = games = sql.Table(
            f"{prefix}games",
            self._tables,
            sql.Column("id", sql.Text, primary_key=True),
            sql.Column("revision", sql.Integer, nullable=False),
            sql.Column("open_room", sql.Boolean, nullable=False),
            sql.Column("updated", sql.Double, nullable=False),
            sql.Column("state", sql.Text, nullable=False),
            sql.Column("room", sql.Boolean, nullable=False, server_default=sql.false()),
            sql.Column("unplayed", sql.Boolean, nullable=False, server_default=sql.false()),
            # When each seat of a room last had it open.
            sql.Column("seen_0", sql.Double, nullable=False, server_default="0"),
            sql.Column("seen_1", sql.Double, nullable=False, server_default="0"),
        )
        for index, column in _INDEXES.items():
            only = sql.text(column)
            sql.Index(prefix + index, games.c.updated, sqlite_where=only, postgresql_where=only)
        #: One row. The readiness check writes to it.
        self.facts = sql.Table(
            f"{prefix}facts",
            self._tables,
            sql.Column("version", sql.Integer, nullable=False),
            sql.Column("checked", sql.Double, nullable=False),
        )

    def _migrate(self, connection: sql.Connection) -> None:
        run = connection.exec_driver_sql
        if self.is_file:
            run("BEGIN IMMEDIATE")
            version = run("PRAGMA user_version").scalar_one()
        else:
            run("BEGIN")
            run(f"SELECT pg_advisory_xact_lock({_LOCK})")
            is_new = not sql.inspect(connection).has_table(self.facts.name)
            version = 0 if is_new else connection.scalar(sql.select(self.facts.c.version))
        if version > VERSION:
            raise YatzyError(
                f"{self.name} has schema version {version}, from a later release: upgrade yatzy-env"
            )
        if version == 1:
            self._from_1(connection)
        if version < VERSION:
            self._tables.create_all(connection)
            connection.execute(self.facts.insert().values(version=VERSION, checked=0))
        if self.is_file:
            run(f"PRAGMA user_version = {VERSION}")
        run("COMMIT")
        if self.is_file:
            _switch_to_wal(connection)

    def _from_1(self, connection: sql.Connection) -> None:
        games = self.games
        for name in _ADDED_IN_2:
            added = CreateColumn(games.c[name]).compile(connection)
            connection.exec_driver_sql(f"ALTER TABLE {games.name} ADD COLUMN {added}")
        has_no_step = games.c.state.endswith('"steps": []}')
        has_no_robot = games.c.state.startswith('{"level": null')
        for is_so, column in ((has_no_step, "unplayed"), (has_no_robot, "room")):
            connection.execute(games.update().where(is_so).values({column: True}))
        for index in games.indexes:
            index.create(connection, checkfirst=True)


def _is_locked(error: Exception) -> bool:
    code = getattr(getattr(error, "orig", None), "sqlite_errorcode", 0)
    return code & 0xFF == sqlite3.SQLITE_BUSY  # the higher bits tell its kinds apart


def _switch_to_wal(connection: sql.Connection) -> None:
    """SQLite fails this statement at once if another is writing, whatever its timeout."""
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError as error:
            if not _is_locked(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _sqlite(path: Path) -> sql.Engine:
    address = sql.URL.create("sqlite", database=str(path))
    engine = sql.create_engine(address, connect_args={"timeout": LOCK_SECONDS}, **_OPTIONS)

    @sql.event.listens_for(engine, "connect")
    def tune(connection: Any, _: Any) -> None:
        # A commit then survives any end of the process. A power cut may lose the last few.
        connection.execute("PRAGMA synchronous = NORMAL")

    return engine


def _postgresql(url: str) -> sql.Engine:
    try:
        address = sql.make_url(url.strip())
    except (ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("postgres", "postgresql"):
        raise YatzyError(
            "--database takes postgresql://USER:PASSWORD@HOST/NAME; for SQLite, give --data"
        )
    if "@" in (address.host or ""):
        raise YatzyError("in --database, write an @ in the password as %40")
    require("postgres")
    limits = {"connect_timeout": "5", "tcp_user_timeout": "10000"}
    address = address.set("postgresql+psycopg", query=limits | dict(address.query))
    return sql.create_engine(address, pool_size=CONNECTIONS + 1, **_OPTIONS)
