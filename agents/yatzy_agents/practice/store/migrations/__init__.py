"""Alembic's revisions, one for each version of the schema.

A database holds its version itself, where every release looks for it, so there is no
`alembic_version` table. To change the schema, add a revision here, and then change `tables.py`.
"""

from pathlib import Path

import sqlalchemy as sql
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory


def upgrade(connection: sql.Connection, version: int) -> None:
    """Run the revisions after that version, or after 0 all of them, in the caller's transaction."""
    folder = str(Path(__file__).parent)
    scripts = ScriptDirectory(folder, version_locations=[folder])
    newest_first = scripts.iterate_revisions("head", f"v{version}" if version else "base")
    with Operations.context(MigrationContext.configure(connection)):
        for script in reversed(list(newest_first)):
            script.module.upgrade()
