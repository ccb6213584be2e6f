"""Exact two-player play, and the robot beside that of release d90e66a, which git must have."""

import os
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import yatzy_solver

from benchmarks.measure import RELEASE, ROOT, compare, importing_from, release_folder, seconds
from benchmarks.robots import microseconds
from benchmarks.strength import SEED, text
from yatzy_agents import duel, evaluate_endgame, exact_win_chances, load
from yatzy_agents.exact.endgames import forget, is_within
from yatzy_agents.stats.intervals import Mean
from yatzy_env import Games

#: Each prints its games a second, once all is loaded and compiled.
IN_THE_DUEL = """
import time, gymnasium, yatzy_agents
robot, greedy = map(yatzy_agents.load, ("robot", "greedy"))
env = gymnasium.make_vec("yatzy_env:YatzyDuel-v0", 256, opponent=robot, observation="position")
for seed in (0, 1):
    (rows, _), ended, start = env.reset(seed=seed), 0, time.perf_counter()
    for _ in range(13 * (1 + 3 * seed)):
        rows, _, done, _, _ = env.step(greedy.act(rows))
        ended += done.sum()
        rows = env.reset()[0] if done.all() else rows
print(ended / (time.perf_counter() - start))
"""
IN_A_MEASURE = """
import time, yatzy_agents
yatzy_agents.duel("ppo", "optimal", 4)
start = time.perf_counter()
yatzy_agents.duel("ppo", "optimal", 1000, 1)
print(1000 / (time.perf_counter() - start))
"""


def solving() -> None:
    variant = yatzy_solver.Variant("american+forced-joker")
    peer = statistics.median(seconds(lambda: yatzy_solver.Solver.build(variant)) for _ in range(3))
    games, robot = Games(41, 2, SEED), load("robot")
    for boxes, count in ((6, 7), (5, 41), (4, 41)):
        while len(early := np.flatnonzero(~is_within(games.rows(), boxes))):
            games.step(robot.act(games.rows(early)), which=early)
        times = []
        for row in games.rows()[:count]:
            forget()
            times.append(seconds(lambda row=row: exact_win_chances([row])))
        median = statistics.median(times)
        print(
            f"{boxes} boxes each, {count} games: {median:.2f} s (at most {max(times):.1f}), "
            f"{median / peer:.3f} of yatzy-solver's {peer:.1f} s" + "; target 0.1" * (boxes == 5),
            flush=True,
        )


def beside_the_release(folder: Path) -> None:
    def rate(script: str, root: Path) -> float:
        command = [sys.executable, "-c", script]
        return float(subprocess.check_output(command, env=os.environ | importing_from(root)))

    for label, script in (
        ("YatzyDuel-v0 against robot", IN_THE_DUEL),
        ("duel ppo optimal", IN_A_MEASURE),
    ):
        ours, theirs = (
            lambda root=root, script=script: rate(script, root) for root in (ROOT, folder)
        )
        compare(f"{label}, to {RELEASE}", ours, theirs, "games a second", "5", 3)
    new, old = load("robot"), load(folder / "agents/yatzy_agents/players/shipped/robot.onnx")
    label = f"one position in the robot's file, to {RELEASE}'s"
    compare(label, lambda: microseconds(new), lambda: microseconds(old), "us", "at most 2")


def giving_away(released: Path) -> None:
    for name, games in (("robot", 1000), (released, 400), ("selfplay", 400), ("master", 100)):
        lost = evaluate_endgame(name, 4, games, SEED).given_away
        print(f"{Path(name).name} gives away in four rounds: {text(lost, 100)}%", flush=True)
    shares = []
    for name in ("master", "robot"):
        batches = []
        met = duel(name, "optimal", 1000, SEED, on_batch=batches.append)
        print(f"{name} against optimal, 1,000 games: {text(met.adjusted, 100)}%", flush=True)
        shares.append(np.concatenate([(each.results - each.luck).mean(1) for each in batches]))
    gain = Mean().add(shares[0] - shares[1])
    print(f"master's paired gain over robot, against optimal: {text(gain, 100)}%")


def main() -> None:
    with release_folder() as folder:
        solving()
        beside_the_release(folder)
        giving_away(folder / "agents/yatzy_agents/players/shipped/robot.onnx")
