"""Throughput against batch size. It redraws docs/images/throughput.png."""

import statistics

from benchmarks.measure import IMAGES
from benchmarks.random_play import VectorPlay, pyhtzee_play
from yatzy_agents.reports.plots import GOLD, NAVY, blank, panels

SIZES = [4**power for power in range(11)]


def main() -> None:
    rates: dict[int, list[float]] = {1: [], 2: []}
    for n in SIZES:
        play = VectorPlay(n, steps=max(min(1_000_000 // n, 2000), 60))
        for threads, found in rates.items():
            play.env.unwrapped.episodes.games.threads = threads
            found.append(statistics.median(play().steps for _ in range(3)))
        one, two = (1e9 / found[-1] for found in rates.values())
        print(f"{n:>9,} games: {one:,.1f} ns a step on one thread, {two:,.1f} on two", flush=True)
    axis = panels(figure := blank())
    axis.loglog(SIZES, rates[2], "o-", color=GOLD, label="two threads")
    axis.loglog(SIZES, rates[1], ".-", color=NAVY, label="one thread")
    axis.axhline(pyhtzee_play().steps, color="grey", linestyle=":", label="pyhtzee")
    axis.set(xlabel="games in the batch", ylabel="steps a second")
    axis.legend()
    figure.savefig(IMAGES / "throughput.png", dpi=100)
