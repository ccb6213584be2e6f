"""The games, each as one row."""

import sqlalchemy as sql
from alembic import op

from yatzy_agents.practice.store.tables import prefix_in

revision, down_revision = "v1", None


def upgrade() -> None:
    prefix, only = prefix_in(op.get_bind().dialect), sql.text("open_room")
    op.create_table(
        games := f"{prefix}games",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("revision", sql.Integer, nullable=False),
        sql.Column("open_room", sql.Boolean, nullable=False),
        sql.Column("updated", sql.Double, nullable=False),
        sql.Column("state", sql.Text, nullable=False),
    )
    op.create_index(
        f"{prefix}open_rooms", games, ["updated"], sqlite_where=only, postgresql_where=only
    )
