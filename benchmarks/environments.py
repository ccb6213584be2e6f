"""The environments beside their peers, and beside the limit of only copying their outputs."""

import random
from collections.abc import Callable
from time import perf_counter

import gymnasium
import numpy as np

from benchmarks.measure import compare, seconds
from benchmarks.random_play import (
    BothSeatsPlay,
    Rates,
    VectorPlay,
    open_spiel_play,
    pyhtzee_play,
    single_play,
)
from yatzy_agents import load
from yatzy_env import aec_env, observations
from yatzy_env.rules import NAMED

PAIRS = 11


def copying(play: VectorPlay) -> float:
    """The moves a second if a step did nothing but copy arrays like its outputs."""
    *arrays, info = play.outputs
    arrays.append(info["action_mask"])

    def copy_all() -> None:
        for _ in play.script:
            list(map(np.copy, arrays))

    return play.moves / seconds(copy_all)


def beside_solo(solo: VectorPlay) -> None:
    def pair(label: str, play: Callable[[], Rates], measure: str, target: str) -> None:
        ours, theirs = (lambda each=each: getattr(each(), measure) for each in (play, solo))
        compare(label, ours, theirs, f"{measure} a second", target, PAIRS)

    pair(
        "same-step autoreset, to next-step", VectorPlay(autoreset_mode="same_step"), "steps", "0.85"
    )
    for opponent, target in (("random", "0.5"), ("heuristic", "0.1")):
        duel = VectorPlay(name="YatzyDuel-v0", opponent=load(opponent))
        pair(f"a duel with {opponent}, to solo", duel, "cards", target)
    pair("self-play, to solo", VectorPlay(name="YatzySelfPlay-v0"), "cards", "0.7")
    pair("both seats through Games, to solo", BothSeatsPlay(), "cards", "0.6")
    pair("the raw observation, to the features", VectorPlay(observation="raw"), "steps", "0.7")
    for name in list(NAMED)[1:]:
        pair(f"{name}, to the default rules", VectorPlay(rules=name), "steps", "0.7")


def pettingzoo_steps(games: int = 300) -> float:
    """The moves a second, with `last` and the resets included."""
    env, spent, moves = aec_env(), 0.0, 0
    for game in range(games):
        start = perf_counter()
        env.reset(seed=None if game else 0)
        for _ in env.agent_iter():
            seen, _, terminated, _, _ = env.last()
            spent += perf_counter() - start
            legal = np.flatnonzero(seen["action_mask"]).tolist()
            action, moves = None if terminated else random.choice(legal), moves + (not terminated)
            start = perf_counter()
            env.step(action)
        spent += perf_counter() - start
    return moves / spent


def one_game() -> None:
    duel = gymnasium.make("yatzy_env:YatzyDuel-v0", opponent=load("heuristic")).spec
    for label, steps, target in (
        ("one YatzyDuel-v0 against heuristic", lambda: single_play(duel).steps, "at most 6"),
        ("PettingZoo", pettingzoo_steps, "at most 3"),
    ):
        compare(
            f"a step of {label}, to one of Yatzy-v0",
            lambda steps=steps: 1e6 / steps(),
            lambda: 1e6 / single_play("yatzy_env:Yatzy-v0").steps,
            "us",
            target,
        )


def observing(solo: VectorPlay) -> None:
    rows = solo.env.unwrapped.episodes.games.rows()
    compare(
        "observations(rows), to a step of that batch",
        lambda: 1e6 * seconds(lambda: [len(observations(rows)) for _ in range(300)]) / 300,
        lambda: 1e6 * solo.moves / solo().steps / len(solo.script),
        "us",
        "at most 2",
    )


def main() -> None:
    solo = VectorPlay()
    for label, peer, measure, target in (
        ("OpenSpiel's yacht, its three main calls", open_spiel_play, "cards", "100"),
        ("pyhtzee", pyhtzee_play, "steps", "150"),
    ):
        ours, theirs = (lambda each=each, m=measure: getattr(each(), m) for each in (solo, peer))
        compare(f"solo, to {label}", ours, theirs, f"{measure} a second", target, PAIRS)
    compare(
        "one Yatzy-v0, to OpenSpiel's yacht",
        lambda: single_play("yatzy_env:Yatzy-v0").cards,
        lambda: open_spiel_play().cards,
        "cards a second",
        repeats=PAIRS,
    )
    compare(
        "steps, to only copying the outputs",
        lambda: solo().steps,
        lambda: copying(solo),
        "a second",
    )
    beside_solo(solo)
    one_game()
    observing(solo)
    for n, steps, target in (
        (256, 2000, "1"),
        (4096, 300, "1"),
        (65_536, 120, "1.6"),
        (262_144, 60, "1.6"),
    ):
        two, one = (VectorPlay(n, steps, threads=threads) for threads in (2, 1))
        compare(
            f"two threads at {n:,} games, to one",
            lambda p=two: p().steps,
            lambda p=one: p().steps,
            "steps a second",
            target,
            9,
        )
    compare(
        "one Yatzy-v0, to CartPole-v1",
        lambda: single_play("yatzy_env:Yatzy-v0").steps,
        lambda: single_play("CartPole-v1").steps,
        "steps a second",
        "1",
    )
