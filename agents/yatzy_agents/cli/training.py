"""What `train` and `sweep` need while their runs train."""

import contextlib
import importlib.util
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer import Exit

from yatzy_agents.cli.terminal import console, working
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


class _FirstFolder(Listener):
    folder: Path | None = None

    def stage(self, run: Run, text: str) -> None:
        self.folder = self.folder or run.folder


@contextlib.contextmanager
def training(command: str) -> Iterator[Listener]:
    """With progress bars. After a stop, it says how to go on with the folder that it heard of."""
    if importlib.util.find_spec("torch"):  # without it, the work says which extra it needs
        from yatzy_agents.training.torch_setup import keep_freed_memory

        keep_freed_memory()
    with working() as bars:
        try:
            yield (first := _FirstFolder())
        except (KeyboardInterrupt, SystemExit) as stop:
            if first.folder:
                flags = f"--resume --out {shlex.quote(str(first.folder))}"
                bars.console.print(f"Stopped. Go on with: {program()} {command} {flags}")
            raise Exit(getattr(stop, "code", 130)) from None
