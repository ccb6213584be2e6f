"""Shows how training goes: a bar for each run, and a line for each evaluation."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rich.markup import escape

from yatzy_agents.progress import current_bars
from yatzy_agents.stats.intervals import with_interval
from yatzy_agents.training.listener import Listener, Relay
from yatzy_agents.training.runs import Run
from yatzy_env.errors import YatzyError, shown


class TrainingBars(Listener):
    def __init__(self, bars: Any) -> None:
        self._bars = bars
        self._shown: dict[Path, tuple[Any, int]] = {}  # each run's task, and its steps

    def stage(self, run: Run, text: str) -> None:
        self._bars.console.print(f"{run.folder}: {text}", soft_wrap=True)

    def stepped(self, run: Run, steps: int, total: int) -> None:
        if run.folder not in self._shown:
            name = escape(str(run.folder))
            self._shown[run.folder] = self._bars.add_task(name, total=total, completed=steps), steps
        task, before = self._shown.pop(run.folder)
        self._bars.advance(task, steps - before)
        if steps < total:
            self._shown[run.folder] = task, steps
        else:
            self._bars.remove_task(task)

    def evaluated(self, run: Run, point: dict[str, Any]) -> None:
        measure, style = ("win share", ".2%") if "win_share" in point else ("mean", ".1f")
        score = with_interval(point["score"], point["ci95"], style)
        self.stage(run, f"step {point['steps']:,}, luck-adjusted {measure} {score}")


class BarsOfMany(TrainingBars):
    """Of many runs, it tells only the last evaluations."""

    def evaluated(self, run: Run, point: dict[str, Any]) -> None:
        if point["steps"] and run.folder not in self._shown:
            super().evaluated(run, point)


class _Warnings(Listener):
    def stage(self, run: Run, text: str) -> None:
        if text.startswith("warning"):
            logging.getLogger("yatzy_env").warning("%s: %s", run.folder, text)


@contextlib.contextmanager
def watched(listener: Listener | None, kind: type[TrainingBars]) -> Iterator[Listener]:
    """The caller's listener, along with the bars of a command or a notebook. A script, which has
    none, still gets the warnings."""
    if not isinstance(listener, Listener | None):
        raise YatzyError(f"listener must be an object of a Listener class, not {shown(listener)}")
    with current_bars() as bars:
        both = _Warnings() if bars is None else kind(bars), listener or Listener()
        try:
            yield Relay(lambda name, *values: [getattr(each, name)(*values) for each in both])
        except KeyboardInterrupt as stop:
            stop.add_note("To go on from its last checkpoint, give its `out` and resume=True.")
            raise
