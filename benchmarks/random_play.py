"""Uniformly random legal play in ours and in the peers. The choice of actions is never timed."""

import random
from time import perf_counter
from typing import NamedTuple

import gymnasium
import numpy as np
import pyhtzee
import pyspiel

BATCH = 8192


class Rates(NamedTuple):
    steps: float
    cards: float


class VectorPlay:
    """Chooses the actions once, and replays them from the same seed for each timing."""

    def __init__(
        self, n: int = BATCH, steps: int = 1000, name: str = "Yatzy-v0", **settings: object
    ) -> None:
        self.env = gymnasium.make_vec(f"yatzy_env:{name}", n, **settings)
        rng, (_, info) = np.random.default_rng(0), self.env.reset(seed=0)
        self.script, self.cards, self.moves = [], 0, 0
        ended = np.zeros(n, bool)
        for _ in range(steps):
            counts = info["action_mask"].cumsum(1, dtype=np.int8)
            actions = (counts > rng.integers(counts[:, -1], dtype=np.int8)[:, None]).argmax(1)
            self.script.append(actions.astype(np.int8))
            self.moves += n - ended.sum()  # a step that only resets is no move
            _, _, ended, _, info = self.env.step(actions)
            self.cards += ended.sum() * self.env.unwrapped.episodes.games.seats

    def __call__(self) -> Rates:
        self.env.reset(seed=0)
        spent = 0.0
        for stored in self.script:
            actions = stored.astype(np.int64)
            start = perf_counter()
            self.outputs = self.env.step(actions)
            spent += perf_counter() - start
        return Rates(self.moves / spent, self.cards / spent)


def pyhtzee_play(games: int = 300) -> Rates:
    """A step is `take_action` and the legal actions. It has no observation to build."""
    spent = steps = 0.0
    for seed in range(1, games + 1):
        start = perf_counter()
        game = pyhtzee.Pyhtzee(seed)
        while not game.is_finished():
            legal = game.get_possible_actions()
            spent += perf_counter() - start
            action = random.choice(legal)
            start = perf_counter()
            game.take_action(action)
            steps += 1
        spent += perf_counter() - start
    return Rates(steps / spent, games / spent)


def open_spiel_play(games: int = 100) -> tuple[Rates, Rates]:
    """Its rates for all the work that our step does, and for its three main calls alone.

    Those are the observation, the mask and `apply_action`. The rest is to begin games, to ask
    whose move it is, and to roll the dice, here by the cheapest draw: its own list of 7776
    outcomes is built outside the timing.
    """
    yacht, main, rest, steps = pyspiel.load_game("yacht"), 0.0, 0.0, 0
    for _ in range(games):
        start = perf_counter()
        state = yacht.new_initial_state()
        rest += perf_counter() - start
        while legal := state.legal_actions():
            action, count, start = random.choice(legal), len(legal), perf_counter()
            is_roll = state.current_player() < 0
            if is_roll:
                action = legal[int(random.random() * count)]
            middle = perf_counter()
            if not is_roll:
                state.observation_tensor()
                state.legal_actions_mask()
            state.apply_action(action)
            main, rest = main + perf_counter() - middle, rest + middle - start
            steps += not is_roll
    return Rates(steps / (main + rest), 2 * games / (main + rest)), Rates(
        steps / main, 2 * games / main
    )


def single_play(name: str, steps: int = 20_000) -> float:
    """Steps a second through `gymnasium.make`, resets included."""
    env, spent = gymnasium.make(name), 0.0
    _, info = env.reset(seed=0)
    for _ in range(steps):
        action = random.choice(np.flatnonzero(info.get("action_mask", [1, 1])).tolist())
        start = perf_counter()
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            _, info = env.reset()
        spent += perf_counter() - start
    return steps / spent
