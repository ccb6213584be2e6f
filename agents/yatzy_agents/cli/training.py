"""Shows how training goes: a bar for each run, and a line for each evaluation."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from rich.markup import escape
from rich.progress import Progress, TaskID

from yatzy_agents.cli.terminal import console
from yatzy_agents.reports.tables import estimate
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run


def program() -> str:
    """How the user can call this installation's `yatzy`, also with no environment activated."""
    own = Path(sys.executable).with_name("yatzy")
    if not own.exists() or shutil.which("yatzy") == str(own):
        return "yatzy"
    return shlex.quote(min(str(own), os.path.relpath(own), key=len))


def tell_of_gain(result: dict[str, Any], as_json: bool) -> None:
    if result.get("gained") is False:
        steps = result["start"]["steps"]
        start = f"that of step {steps:,}" if steps else "that of init"
        console(stderr=as_json).print(
            f"Nothing was gained: no later policy was clearly better than {start}, which is kept.",
            soft_wrap=True,
        )


class TrainingProgress(Listener):
    def __init__(self, bars: Progress) -> None:
        self.folder: Path | None = None  # of the outermost run
        self._bars = bars
        self._tasks: dict[Path, TaskID] = {}

    def stage(self, run: Run, text: str) -> None:
        self.folder = self.folder or run.folder
        self._bars.console.print(f"{run.folder}: {text}", soft_wrap=True)

    def stepped(self, run: Run, steps: int, total: int) -> None:
        if run.folder not in self._tasks:
            self._tasks[run.folder] = self._bars.add_task(
                escape(str(run.folder)), total=total, completed=steps
            )
        self._bars.update(self._tasks[run.folder], completed=steps)

    def evaluated(self, run: Run, point: dict[str, Any]) -> None:
        measure, style = ("win share", ".2%") if "win_share" in point else ("mean", ".1f")
        score, interval = estimate(point["score"], point["ci95"], style)
        self.stage(run, f"step {point['steps']:,}, luck-adjusted {measure} {score} ({interval})")


class SweepProgress(TrainingProgress):
    """A sweep has many runs, so it shows only those that are training, and only their ends."""

    def stepped(self, run: Run, steps: int, total: int) -> None:
        super().stepped(run, steps, total)
        if steps >= total:
            self._bars.remove_task(self._tasks.pop(run.folder))

    def evaluated(self, run: Run, point: dict[str, Any]) -> None:
        if point["steps"] and run.folder not in self._tasks:
            super().evaluated(run, point)
