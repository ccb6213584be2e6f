"""What `evaluate`, `duel` and `tournament` need while their games are played."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from yatzy_agents.cli.terminal import working
from yatzy_agents.cluster.workers import RayWorkers
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.reports.spreadsheets import Rows, spreadsheet


def workers_for(
    count: int | None, address: str | None, batch: int | None
) -> contextlib.AbstractContextManager[Workers]:
    if count is None and address is None:
        return contextlib.nullcontext(Workers(batch))
    return RayWorkers(count, address, batch)


@contextlib.contextmanager
def progress(
    games: int, csv: Path | None, columns: Sequence[str]
) -> Iterator[Callable[[int, Rows], None]]:
    """A function that counts so many more games as played, and adds their rows to any CSV."""
    with working() as bars, spreadsheet(csv, columns) as add_rows:
        task = bars.add_task("playing", total=games)

        def played(count: int, rows: Rows) -> None:
            add_rows(rows)
            bars.advance(task, count)

        yield played
