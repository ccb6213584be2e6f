"""How soon the command line answers, also on an empty cache."""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import compare, seconds

YATZY = Path(sys.executable).with_name("yatzy")


def milliseconds(*command: str | Path, **variables: str) -> float:
    run = functools.partial(subprocess.run, check=True, capture_output=True)
    return 1000 * seconds(lambda: run(command, env=os.environ | variables))


def on_an_empty_cache(*command: str | Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return milliseconds(*command, YATZY_CACHE=folder)


def main() -> None:
    compare(
        "yatzy --help, to importing numpy",
        lambda: milliseconds(YATZY, "--help"),
        lambda: milliseconds(sys.executable, "-c", "import numpy"),
        "ms",
        "at most 2",
        repeats=15,
    )
    for command in ("evaluate robot --games 100", "hint --dice 11666"):
        compare(
            f"yatzy {command}, on an empty cache to a full one",
            functools.partial(on_an_empty_cache, YATZY, *command.split()),
            functools.partial(milliseconds, YATZY, *command.split()),
            "ms",
            repeats=3,
        )
