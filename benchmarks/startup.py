"""How soon the command line answers."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measure import compare, seconds


def milliseconds(*command: str | Path) -> float:
    return 1000 * seconds(lambda: subprocess.check_output(command))


def main() -> None:
    compare(
        "yatzy --help, to importing numpy",
        lambda: milliseconds(Path(sys.executable).with_name("yatzy"), "--help"),
        lambda: milliseconds(sys.executable, "-c", "import numpy"),
        "ms",
        "at most 2",
        repeats=15,
    )
