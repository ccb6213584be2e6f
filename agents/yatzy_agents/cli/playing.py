"""What `evaluate`, `duel` and `tournament` need while their games are played."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from yatzy_agents.cli.options import check_distinct, check_outputs
from yatzy_agents.cli.terminal import working
from yatzy_agents.cluster.workers import RayWorkers
from yatzy_agents.evaluation.records import Record
from yatzy_agents.evaluation.workers import Workers, using
from yatzy_agents.reports.spreadsheets import Rows, spreadsheet
from yatzy_env.errors import YatzyError
from yatzy_env.files import unused_paths

_FIRST_LINE_SECONDS, _MOST_LINE_SECONDS = 2, 60  # between lines of progress, which double


def check_results(
    report: Path | None, csv: Path | None, save: Path | None, save_games: int | None
) -> None:
    if save_games and not save:
        raise YatzyError("--save-games needs a place for them: add --save FOLDER")
    check_distinct(report=report, csv=csv, save=save)
    check_outputs(report, csv, save and save / "game.json")


def workers_for(
    count: int | None, address: str | None, batch: int | None
) -> contextlib.AbstractContextManager[Workers]:
    return using(count, batch) if address is None else RayWorkers(count, address, batch)


@contextlib.contextmanager
def progress(
    games: int, csv: Path | None, columns: Sequence[str], save: Path | None
) -> Iterator[Callable[[int, Rows, Sequence[Record]], None]]:
    """A function that counts so many more games as played, adds their rows to any CSV, and saves
    their records. Where standard error is no terminal, lines take the place of the bar."""
    paths = unused_paths(save or Path(), "game-{:04}.json")
    with working() as bars, spreadsheet(csv, columns) as add_rows:
        task = bars.add_task("playing", total=games)
        wait, told_at = _FIRST_LINE_SECONDS, time.monotonic()

        def played(count: int, rows: Rows, records: Sequence[Record]) -> None:
            nonlocal wait, told_at
            add_rows(rows)
            for record in records:
                record.save(next(paths))
            bars.advance(task, count)
            done = bars.tasks[0].completed
            if bars.disable and done < games and time.monotonic() > told_at + wait:
                bars.console.print(f"{done:,.0f} of {games:,} games are done.")
                wait, told_at = min(2 * wait, _MOST_LINE_SECONDS), time.monotonic()

        yield played
