"""The tables of today's schema. `migrations` makes them."""

import sqlalchemy as sql

VERSION = 2
#: Each is by time, and of the games in which that column is true.
_INDEXES = {"open_rooms": "open_room", "rooms": "room", "unplayed_games": "unplayed"}


def prefix_in(dialect: sql.Dialect) -> str:
    """Of the tables' names. In PostgreSQL, a site's own tables may be beside them."""
    return "" if dialect.name == "sqlite" else "yatzy_"


class Tables:
    def __init__(self, dialect: sql.Dialect) -> None:
        prefix, self.metadata = prefix_in(dialect), sql.MetaData()
        self.games = games = sql.Table(
            f"{prefix}games",
            self.metadata,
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
            self.metadata,
            sql.Column("version", sql.Integer, nullable=False),
            sql.Column("checked", sql.Double, nullable=False),
        )
