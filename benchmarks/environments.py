"""The environments beside their peers, and beside the limit of only copying their outputs."""

import numpy as np

from benchmarks.measure import compare, seconds, show
from benchmarks.random_play import VectorPlay, open_spiel_play, pyhtzee_play, single_play


def copying(play: VectorPlay) -> float:
    """The moves a second if a step did nothing but copy arrays like its outputs."""
    *arrays, info = play.outputs
    arrays.append(info["action_mask"])

    def copy_all() -> None:
        for _ in play.script:
            list(map(np.copy, arrays))

    return play.moves / seconds(copy_all)


def main() -> None:
    solo = VectorPlay()
    rounds = [(solo(), pyhtzee_play(), *open_spiel_play()) for _ in range(10)][1:]
    ours, pyhtzee, yacht, yachts_main_calls = zip(*rounds, strict=True)
    show(
        "steps, to pyhtzee", [r.steps for r in ours], [r.steps for r in pyhtzee], "a second", "150"
    )
    for name, peer, target in (
        ("pyhtzee", pyhtzee, "100"),
        ("OpenSpiel's yacht", yacht, "100"),
        ("only its three main calls", yachts_main_calls, ""),
    ):
        show(
            f"cards, to {name}",
            [r.cards for r in ours],
            [r.cards for r in peer],
            "a second",
            target,
        )
    compare(
        "steps, to only copying the outputs",
        lambda: solo().steps,
        lambda: copying(solo),
        "a second",
    )
    duel = VectorPlay(name="YatzyDuel-v0", steps=100)
    compare("duel cards, to solo cards", lambda: duel().cards, lambda: solo().cards, "a second")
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
        lambda: single_play("yatzy_env:Yatzy-v0"),
        lambda: single_play("CartPole-v1"),
        "steps a second",
        "1",
    )
