"""The solver and `optimal`, beside yatzy-solver on the same cores."""

import numpy as np
import yatzy_solver

from benchmarks.measure import compare, peak_megabytes, seconds
from yatzy_agents import load, solve
from yatzy_env import Games

VARIANTS = {
    "forced-joker": yatzy_solver.Variant("american+forced-joker"),
    "free-joker": yatzy_solver.Variant("american"),
    "no-joker": yatzy_solver.Variant("american+no-joker"),
    "no-bonus": yatzy_solver.Variant("american+no-bonus"),
    "scandinavian": yatzy_solver.Variant("yatzy-scandinavian"),
}
GAMES = 32_768


def play_optimal() -> None:
    games, agent = Games(GAMES), load("optimal")
    while len(live := np.flatnonzero(~games.done)):
        games.step(agent.act(games.rows(live)), which=live)


def main() -> None:
    for rules, variant in VARIANTS.items():
        compare(
            f"full solve of {rules}, to yatzy-solver",
            lambda own=rules: 1 / seconds(lambda: solve(rules=own)),
            lambda own=variant: 1 / seconds(lambda: yatzy_solver.Solver.build(own)),
            "a second",
            "25" if rules == "forced-joker" else "10",
            repeats=7 if rules == "forced-joker" else 3,
        )
    peak = peak_megabytes("import yatzy_agents; yatzy_agents.solve()")
    print(f"peak memory of a process that solves: {peak:.0f} MB; target under 300")
    peer = yatzy_solver.Solver.build(VARIANTS["forced-joker"])
    compare(
        "games of optimal, to yatzy-solver's",
        lambda: GAMES / seconds(play_optimal),
        lambda: GAMES / seconds(lambda: peer.simulate(GAMES)),
        "a second",
        "3",
    )
