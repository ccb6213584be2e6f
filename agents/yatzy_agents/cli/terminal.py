"""Shows results on standard output, and progress on standard error."""

import contextlib
import ctypes
import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import rich.box
import rich.table
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from yatzy_agents.progress import shown_on
from yatzy_agents.reports.result_tables import tables_of
from yatzy_agents.reports.tables import Table
from yatzy_env.values import without_overrides


def console(stderr: bool = False) -> Console:
    """Users' names are never read as markup, and a pipe gets unbroken lines."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 200
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def printable(text: str) -> str:
    """Without the control characters by which a name in a file could drive the terminal."""
    text = without_overrides(text)
    return "".join("?" if char < " " or "\x7f" <= char < "\xa0" else char for char in text)


def show_tables(tables: Sequence[Table]) -> None:
    out = console()
    for table in tables:
        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, padding=0)
        for label, *cells in zip(table.header, *table.rows, strict=True):
            is_figure = all(cell[:1] in "+-0123456789" for cell in cells)
            grid.add_column(label, justify="right" if is_figure else "left", overflow="fold")
        grid.padding = (0, 1, 0, 0)
        for row in table.rows:
            grid.add_row(*map(printable, row))
        out.print(printable(table.title), style="bold")
        out.print(grid)
        out.print(printable(table.note) + "\n" * bool(table.note), style="dim")


def show(result: Any, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        show_tables(tables_of(result))


@contextlib.contextmanager
def output_aside() -> Iterator[None]:
    """What a user's code prints goes to standard error, also from C or from a child process."""
    streams = list(filter(None, (sys.stdout, sys.__stdout__)))
    for stream in streams:
        stream.flush()
    before = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        for stream in streams:
            stream.flush()
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(before, 1)
        os.close(before)


@contextlib.contextmanager
def working(kind: type[Progress] = Progress) -> Iterator[Progress]:
    """Progress bars. What a user's bot prints meanwhile goes to standard error too."""
    columns, out = (*Progress.get_default_columns(), TimeElapsedColumn()), console(stderr=True)
    bars = kind(*columns, console=out, transient=True, disable=not out.is_terminal)
    shown = bars if out.is_terminal else contextlib.nullcontext()  # rich 13 would print a line
    with output_aside(), shown, shown_on(bars):
        yield bars
