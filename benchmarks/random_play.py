"""Uniformly random legal play in ours and in the peers. The choice of actions is never timed."""

import random
from time import perf_counter
from typing import NamedTuple

import gymnasium
import numpy as np
import pyhtzee
import pyspiel
from gymnasium.vector import AutoresetMode

from yatzy_env import Games

BATCH = 8192


class Rates(NamedTuple):
    steps: float
    cards: float


def uniform(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    counts = masks.cumsum(1, dtype=np.int8)
    return (counts > rng.integers(counts[:, -1], dtype=np.int8)[:, None]).argmax(1)


class VectorPlay:
    """Chooses the actions once, and replays them from the same seed for each timing."""

    def __init__(
        self, n: int = BATCH, steps: int = 1000, name: str = "Yatzy-v0", **settings: object
    ) -> None:
        self.env = gymnasium.make_vec(f"yatzy_env:{name}", n, **settings)
        rng, (_, info) = np.random.default_rng(0), self.env.reset(seed=0)
        self.script, self.cards, self.moves = [], 0, 0
        ended, waits = np.zeros(n, bool), self.env.autoreset_mode is AutoresetMode.NEXT_STEP
        for _ in range(steps):
            actions = uniform(info["action_mask"], rng)
            self.script.append(actions.astype(np.int8))
            self.moves += n - waits * ended.sum()  # a step that only resets is no move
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


class BothSeatsPlay:
    """As `VectorPlay`, through `Games`, with the caller in both seats."""

    def __init__(self, n: int = BATCH, steps: int = 1000) -> None:
        self.games, self.script, self.cards, self.moves = Games(n, seats=2), [], 0, 0
        rng, masks = np.random.default_rng(0), self.games.masks()
        for _ in range(steps):
            self.script.append(uniform(masks, rng).astype(np.int8))
            self.moves += n - self.games.done.sum()
            _, done, _, masks = self.games.step_and_observe(self.script[-1])
            self.cards += 2 * done.sum()

    def __call__(self) -> Rates:
        self.games.restart(0)
        spent = 0.0
        for stored in self.script:
            actions = stored.astype(np.int64)
            start = perf_counter()
            self.outputs = self.games.step_and_observe(actions, "end")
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


def open_spiel_play(games: int = 300) -> Rates:
    """Only its three main calls are timed: the observation, the mask and `apply_action`."""
    yacht, spent, steps = pyspiel.load_game("yacht"), 0.0, 0
    for _ in range(games):
        state = yacht.new_initial_state()
        while legal := state.legal_actions():
            action, is_roll = random.choice(legal), state.current_player() < 0
            start = perf_counter()
            if not is_roll:
                state.observation_tensor()
                state.legal_actions_mask()
            state.apply_action(action)
            spent += perf_counter() - start
            steps += not is_roll
    return Rates(steps / spent, 2 * games / spent)


def single_play(name: str, steps: int = 20_000) -> Rates:
    """Through `gymnasium.make`, resets included. Each episode counts as a card."""
    env, spent, episodes = gymnasium.make(name), 0.0, 0
    _, info = env.reset(seed=0)
    for _ in range(steps):
        action = random.choice(np.flatnonzero(info.get("action_mask", [1, 1])).tolist())
        start = perf_counter()
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            _, info = env.reset()
            episodes += 1
        spent += perf_counter() - start
    return Rates(steps / spent, episodes / spent)
