"""Positions to test on."""

import numpy as np

from yatzy_agents.players.baselines import Heuristic
from yatzy_env import BOXES, Games


def random_actions(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(1)


def sample_rows(seats, games=12, seed=0, rules=None):
    """Every row of some games. The dice are loaded, so that jokers and bonuses are common."""
    batch, rng, rows = Games(games, seats, seed, rules=rules), np.random.default_rng(seed), []
    while len(live := np.flatnonzero(~batch.done)):
        lucky = live[rng.random(len(live)) < 0.25 * live / games]
        batch.show_dice(rng.integers(1, 7, (len(lucky), 1)).repeat(5, 1), lucky)
        rows.append(batch.rows(live))
        careless = rng.random(len(live)) < 0.2
        actions = np.where(
            careless, random_actions(batch.masks(live), rng), Heuristic(rules).act(rows[-1])
        )
        batch.step(actions, which=live)
    return np.vstack(rows)


def card_without(*open_boxes, **held):
    """A card on which all other boxes hold what is given, or else their least."""
    least = {box: 5 if box == "chance" else 0 for box in BOXES if box not in open_boxes}
    return least | held
