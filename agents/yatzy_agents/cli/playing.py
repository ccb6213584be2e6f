"""What `evaluate`, `duel` and `tournament` need while their games are played."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.progress import Progress

from yatzy_agents.cli.options import check_distinct, check_outputs
from yatzy_agents.cli.terminal import show, show_tables, working
from yatzy_agents.cluster.workers import RayWorkers
from yatzy_agents.evaluation.records import Record
from yatzy_agents.evaluation.workers import Workers, using
from yatzy_agents.extras import require
from yatzy_agents.reports.result_tables import tables_of
from yatzy_agents.reports.spreadsheets import Rows, spreadsheet
from yatzy_agents.results import DictResult
from yatzy_env.errors import YatzyError
from yatzy_env.files import unused_paths

_FIRST_LINE_SECONDS, _MOST_LINE_SECONDS = 2, 60  # between lines of progress, which double


def check_results(
    report: Path | None, csv: Path | None, save: Path | None, save_games: int | None
) -> None:
    if save_games and not save:
        raise YatzyError("--save-games needs a place for them: add --save FOLDER")
    if report:
        require("plots", "or leave out --report")
    check_distinct(report=report, csv=csv, save=save)
    check_outputs(report, csv, save and save / "game.json")


def workers_for(
    count: int | None, address: str | None, batch: int | None
) -> contextlib.AbstractContextManager[Workers]:
    return using(count, batch) if address is None else RayWorkers(count, address, batch)


class _BarsOrLines(Progress):
    """Where standard error is no terminal, lines take the place of the bar."""

    _wait, _told_at = _FIRST_LINE_SECONDS, 0.0

    def advance(self, task_id: Any, advance: float = 1) -> None:
        super().advance(task_id, advance)
        task = self.tasks[0]
        seconds = task.elapsed or 0
        if self.disable and not task.finished and seconds > self._told_at + self._wait:
            self.console.print(f"{task.completed:,.0f} of {task.total:,} games are done.")
            self._wait, self._told_at = min(2 * self._wait, _MOST_LINE_SECONDS), seconds


@contextlib.contextmanager
def playing(
    csv: Path | None, columns: Sequence[str], save: Path | None
) -> Iterator[Callable[[Rows, Sequence[Record]], None]]:
    """With progress. Gives a function that adds games' rows to any CSV, and saves their records."""
    paths = unused_paths(save or Path(), "game-{:04}.json")
    with working(_BarsOrLines), spreadsheet(csv, columns) as add_rows:

        def keep(rows: Rows, records: Sequence[Record]) -> None:
            add_rows(rows)
            for record in records:
                record.save(next(paths))

        yield keep


def show_and_report(result: Any, as_json: bool, report: Path | None) -> None:
    data = result.to_dict()  # once, since a tournament fits its ratings for it
    if as_json:
        show(DictResult(data), True)
    else:
        show_tables(tables_of(result, data))
    if report:
        from yatzy_agents.reports.pages import write_report

        write_report(report, result, data=data)
