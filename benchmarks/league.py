"""What two workers bring to a plain Python bot, and what a duel costs in a large league."""

import math
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import ROOT, seconds, show
from yatzy_agents import evaluate, tournament

BOT, GAMES = ROOT / "examples/my_bot.py", 10_240
LEAGUE_GAMES = 10


def seconds_per_duel(bots: int) -> float:
    """The whole tournament is timed, with its bots' starts and its journal."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bots").mkdir()
        for number in range(bots):
            shutil.copy(BOT, Path(folder, "bots", f"bot{number}.py"))
        agents, journal = Path(folder, "bots"), Path(folder, "journal")
        ends: list[float] = []
        spent = seconds(
            lambda: tournament(
                agents,
                LEAGUE_GAMES,
                0,
                journal=journal,
                on_batch=lambda *_: ends.append(time.perf_counter()),
            )
        )
    playing = (ends[-1] - ends[0]) / (len(ends) - 1)
    print(f"    {bots} bots: {spent:.0f} s; {playing:.3f} s from one duel's end to the next")
    return spent / math.comb(bots, 2)


def games_per_second(workers: int) -> tuple[float, float]:
    """Over the whole call, and after its first two batches, by when all processes have started."""
    ends: list[float] = []
    spent = seconds(
        lambda: evaluate(
            BOT, GAMES, 0, workers=workers, on_batch=lambda _: ends.append(time.perf_counter())
        )
    )
    return GAMES / spent, GAMES * (1 - 2 / len(ends)) / (ends[-1] - ends[1])


def two_workers() -> None:
    two, one = np.transpose(
        [[games_per_second(2), games_per_second(1)] for _ in range(3)], (1, 2, 0)
    )
    show(
        "a plain Python bot on two workers, to one process", two[1], one[1], "games a second", "1.7"
    )
    show(f"the same over {GAMES:,} games, with the starts", two[0], one[0], "games a second")


def main() -> None:
    two_workers()
    few, many = seconds_per_duel(4), seconds_per_duel(40)
    show("a duel in a league of 40 bots, to one in a league of 4", [many], [few], "s", "1")
