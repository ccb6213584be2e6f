"""Runs two things in turn, and prints their ratio with its spread."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def show(
    label: str, ours: Sequence[float], theirs: Sequence[float], unit: str, target: str = ""
) -> None:
    """The median of the paired ratios, their range, and the two medians."""
    ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
    figures = " against ".join(_figure(statistics.median(side)) for side in (ours, theirs))
    spread = f"{_figure(min(ratios))} to {_figure(max(ratios))}"
    wanted = f"; target {target}" if target else ""
    print(
        f"{label}: {_figure(statistics.median(ratios))}x ({spread}); {figures} {unit}{wanted}",
        flush=True,
    )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def compare(
    label: str,
    ours: Callable[[], float],
    theirs: Callable[[], float],
    unit: str,
    target: str = "",
    repeats: int = 5,
) -> None:
    """Each returns a measurement. A first round, which warms both up, is not counted."""
    pairs = [(ours(), theirs()) for _ in range(repeats + 1)][1:]
    show(label, [pair[0] for pair in pairs], [pair[1] for pair in pairs], unit, target)


def peak_megabytes(script: str) -> float:
    """The peak resident memory of a fresh process that runs a script. It needs Linux."""
    tell = "\nprint(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"
    output = subprocess.check_output([sys.executable, "-c", script + tell], text=True)
    return int(output.split()[-1]) * 1024 / 1e6
