"""Which games are rooms or unplayed, when their players were seen, and the table of facts."""

import sqlalchemy as sql
from alembic import op

from yatzy_agents.practice.store.tables import prefix_in

revision, down_revision = "v2", "v1"


def upgrade() -> None:
    prefix = prefix_in(op.get_bind().dialect)
    games, state = f"{prefix}games", sql.column("state", sql.Text)
    for flag, index, is_so in (
        ("room", "rooms", state.startswith('{"level": null')),
        ("unplayed", "unplayed_games", state.endswith('"steps": []}')),
    ):
        column, only = sql.column(flag, sql.Boolean), sql.text(flag)
        op.add_column(
            games, sql.Column(flag, sql.Boolean, nullable=False, server_default=sql.false())
        )
        op.execute(sql.table(games, column).update().where(is_so).values({flag: True}))
        op.create_index(
            prefix + index, games, ["updated"], sqlite_where=only, postgresql_where=only
        )
    for seen in ("seen_0", "seen_1"):
        op.add_column(games, sql.Column(seen, sql.Double, nullable=False, server_default="0"))
    facts = op.create_table(
        f"{prefix}facts",
        sql.Column("version", sql.Integer, nullable=False),
        sql.Column("checked", sql.Double, nullable=False),
    )
    op.bulk_insert(facts, [{"version": 2, "checked": 0}])
