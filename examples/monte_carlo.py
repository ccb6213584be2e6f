"""A search that copies the environment mid-game. It reseeds each copy, and so cannot see the dice
that the real game will roll."""

import copy
import sys

import gymnasium
import numpy as np

from yatzy_env import BOXES

START = {box: 0 for box in BOXES if box not in ("small_straight", "chance")}
ROLLOUTS = 12
FIRST_SCORE = 31


def rollout(env, action, seed):
    """The points from this action on, if every later roll is scored where it gains most."""
    env = copy.deepcopy(env)
    env.reseed(seed)  # without this, the copy would roll the real game's dice
    _, points, done, _, _ = env.step(action)
    while not done:
        gains = env.position.gains()
        _, gain, done, _, _ = env.step(FIRST_SCORE + BOXES.index(max(gains, key=gains.get)))
        points += gain
    return points


def search(env, rng):
    seeds = rng.integers(2**63, size=ROLLOUTS).tolist()  # every action meets the same dice
    actions = np.flatnonzero(env.action_masks())
    return max(actions, key=lambda action: sum(rollout(env, action, seed) for seed in seeds))


def main(games=30):
    env = gymnasium.make("yatzy_env:Yatzy-v0", start_card=START, on_illegal="raise").unwrapped
    rng, totals = np.random.default_rng(0), []
    for game in range(games):
        env.reset(seed=0, options={"game": game})
        done = False
        while not done:
            _, _, done, _, info = env.step(search(env, rng))
        totals.append(info["total"])
    print("mean", np.mean(totals))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
