"""The solver and `optimal`, beside yatzy-solver on the same cores."""

import numpy as np
import yatzy_solver

from benchmarks.measure import compare, peak_megabytes, seconds
from yatzy_agents import load, solve
from yatzy_env import Games

VARIANT = yatzy_solver.Variant("american+forced-joker")
GAMES = 32_768


def play_optimal() -> None:
    games, agent = Games(GAMES), load("optimal")
    while len(live := np.flatnonzero(~games.done)):
        games.step(agent.act(games.rows(live)), which=live)


def main() -> None:
    compare(
        "full solve, to yatzy-solver",
        lambda: 1 / seconds(solve),
        lambda: 1 / seconds(lambda: yatzy_solver.Solver.build(VARIANT)),
        "a second",
        "10",
    )
    peak = peak_megabytes("import yatzy_agents; yatzy_agents.solve()")
    print(f"peak memory of a process that solves: {peak:.0f} MB; target under 300")
    peer = yatzy_solver.Solver.build(VARIANT)
    compare(
        "games of optimal, to yatzy-solver's",
        lambda: GAMES / seconds(play_optimal),
        lambda: GAMES / seconds(lambda: peer.simulate(GAMES)),
        "a second",
        "3",
    )
