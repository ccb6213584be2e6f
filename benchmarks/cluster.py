"""What a task costs on Ray, and what two workers bring to a slow bot."""

import time

from benchmarks.measure import ROOT, compare, seconds
from yatzy_agents import evaluate
from yatzy_agents.cluster.workers import RayWorkers

BOT = f"{ROOT}/examples/my_bot.py:MyBot"
TASKS, GAMES = 500, 2048


def main() -> None:
    with RayWorkers(2, batch=128) as workers:
        compare(
            "a plain Python bot on two workers, to one process",
            lambda: GAMES / seconds(lambda: evaluate(BOT, GAMES, workers=workers)),
            lambda: GAMES / seconds(lambda: evaluate(BOT, GAMES)),
            "games a second",
            repeats=3,
        )
        start = time.process_time()
        evaluate("greedy", TASKS * 128, workers=workers)
        each = (time.process_time() - start) / TASKS
        print(f"the driver's processor time for a task of 128 games: {each * 1000:.2f} ms")
