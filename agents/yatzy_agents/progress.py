"""Shows how far a long call has come: on a command's bars, or in a notebook's cell.

A script shows nothing. A call within another one adds its bar to those of the outer call.
"""

import contextlib
import contextvars
import functools
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

PLAYING = "playing"  # it counts games
_BARS = contextvars.ContextVar[Any]("bars", default=None)  # a `Progress` of rich
_REDRAW_SECONDS = 0.5


@contextlib.contextmanager
def shown_on(bars: Any) -> Iterator[None]:
    before = _BARS.set(bars)
    try:
        yield
    finally:
        _BARS.reset(before)


@contextlib.contextmanager
def current_bars() -> Iterator[Any]:
    """None where nobody watches."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if _BARS.get() is not None or not hasattr(shell, "kernel"):
        yield _BARS.get()
        return
    with _in_cell() as bars, shown_on(bars):
        yield bars


@contextlib.contextmanager
def counting(what: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """A function that counts so much more of the work as done."""
    with current_bars() as bars:
        if bars is None:
            yield lambda count: None
            return
        task = bars.add_task(what, total=total)
        try:
            yield functools.partial(bars.advance, task)
        finally:
            bars.remove_task(task)


@contextlib.contextmanager
def _in_cell() -> Iterator[Any]:
    """rich's own live display needs widgets, while every notebook can replace an output."""
    from IPython.display import display
    from rich.console import Console
    from rich.progress import Progress

    class CellBars(Progress):
        output: Any = None
        drawn_at = time.monotonic()  # so a quick call shows nothing

        def refresh(self) -> None:
            cannot_count = any(x.total is None and not x.completed for x in self.tasks[-1:])
            if cannot_count or time.monotonic() > self.drawn_at + _REDRAW_SECONDS:
                self.drawn_at, table = time.monotonic(), self.make_tasks_table(self.tasks)
                self.output = self.output or display({}, raw=True, display_id=True)
                self.output.update(table)

        def advance(self, *arguments: Any, **keywords: Any) -> None:
            super().advance(*arguments, **keywords)
            self.refresh()

    plain: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}
    bars = CellBars(console=Console(force_jupyter=False, color_system=None, **plain))
    try:
        yield bars
    finally:
        if bars.output:
            bars.output.update({"text/plain": ""}, raw=True)
