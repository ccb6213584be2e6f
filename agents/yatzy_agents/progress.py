"""Shows how far a long call has come: on a command's bars, or in a notebook's cell.

A script shows nothing. A call within another one adds its bar to those of the outer call.
"""

import contextlib
import contextvars
import functools
import sys
import threading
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
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    plain: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}
    percent = TaskProgressColumn("{task.percentage:>3.0f}%")  # in the theme's own colour
    bars = Progress(
        *("{task.description}", BarColumn(), percent, TimeRemainingColumn()),
        console=Console(force_jupyter=False, color_system=None, **plain),
        disable=True,
    )
    done = threading.Event()

    def redraw() -> None:
        output = None
        while not done.wait(_REDRAW_SECONDS):  # so a quick call shows nothing
            output = output or display({}, raw=True, display_id=True)
            lasting = [task for task in bars.tasks if (task.elapsed or 0) > _REDRAW_SECONDS / 2]
            output.update(bars.make_tasks_table(lasting))
        if output:
            output.update({"text/plain": ""}, raw=True)

    drawing = threading.Thread(target=contextvars.copy_context().run, args=[redraw], daemon=True)
    drawing.start()
    try:
        yield bars
    finally:
        done.set()
        drawing.join()
