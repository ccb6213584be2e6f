"""Exact two-player play, and the winning robots in Python beside their graphs in onnxruntime."""

import functools
import itertools
import statistics

import gymnasium
import numpy as np
import yatzy_solver

from benchmarks.measure import compare, seconds
from benchmarks.strength import SEED, text
from yatzy_agents import duel, evaluate_endgame, exact_win_chances, load
from yatzy_agents.exact.endgames import forget, is_within
from yatzy_agents.stats.intervals import Mean
from yatzy_env import Games

ENVIRONMENTS, DUEL_GAMES = 256, 1000


class Graph:
    """A shipped robot, played by its graph as a browser would."""

    def __init__(self, name: str = "robot") -> None:
        self.robot = load(name)

    def act(self, rows: np.ndarray) -> np.ndarray:
        return self.robot.run(rows, "action")[0]

    def win_chances(self, rows: np.ndarray) -> np.ndarray:
        return self.robot.run(rows, "win_chance")[0]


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


def games_in_the_environment(opponent: object, seed: int) -> int:
    env = gymnasium.make_vec(
        "yatzy_env:YatzyDuel-v0", ENVIRONMENTS, opponent=opponent, observation="position"
    )
    (rows, _), greedy = env.reset(seed=seed), load("greedy")
    for _ in range(13):  # it scores at once, so every game then ends
        rows = env.step(greedy.act(rows))[0]
    return ENVIRONMENTS


def games_of_a_duel(estimator: object, seed: int) -> int:
    duel("ppo", "optimal", DUEL_GAMES, seed, estimator=estimator)
    return DUEL_GAMES


def beside_the_graph() -> None:
    seeds = itertools.count(SEED)  # new games each time, since the robot remembers recent turns

    def rate(play, robot: object) -> float:
        played = []
        took = seconds(lambda: played.append(play(robot, next(seeds))))
        return played[0] / took

    for label, play in (
        ("YatzyDuel-v0 against robot", games_in_the_environment),
        ("duel ppo optimal, with its luck taken out", games_of_a_duel),
    ):
        ours, theirs = (functools.partial(rate, play, each) for each in (load("robot"), Graph()))
        compare(f"{label}, to the graph in onnxruntime", ours, theirs, "games a second", "5", 3)


def selfplay_as_opponent() -> None:
    seeds = itertools.count(SEED)

    def milliseconds(opponent: object) -> float:
        return 1000 * seconds(lambda: games_in_the_environment(opponent, next(seeds)))

    for label, other in (("robot", load("robot")), ("its graph in onnxruntime", Graph("selfplay"))):
        compare(
            f"YatzyDuel-v0 against selfplay, to {label}",
            functools.partial(milliseconds, load("selfplay")),
            functools.partial(milliseconds, other),
            "ms",
        )


def giving_away() -> None:
    for name, games in (("robot", 1000), ("selfplay", 400), ("master", 100)):
        lost = evaluate_endgame(name, 4, games, SEED).given_away
        print(f"{name} gives away in four rounds: {text(lost, 100)}%", flush=True)
    shares = []
    for name in ("master", "robot"):
        batches = []
        met = duel(name, "optimal", 1000, SEED, on_batch=batches.append)
        print(f"{name} against optimal, 1,000 games: {text(met.adjusted, 100)}%", flush=True)
        shares.append(np.concatenate([(each.results - each.luck).mean(1) for each in batches]))
    gain = Mean().add(shares[0] - shares[1])
    print(f"master's paired gain over robot, against optimal: {text(gain, 100)}%")


def main() -> None:
    solving()
    beside_the_graph()
    selfplay_as_opponent()
    giving_away()
