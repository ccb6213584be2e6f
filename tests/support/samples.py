"""Positions to test on."""

import numpy as np

from yatzy_agents.players.heuristic import Heuristic
from yatzy_env import BOXES, Games, Position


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


#: The two cards of a game's last turn, at 249 to 252.
FOURS_OPEN = card_without("fours", ones=3, twos=6, threes=9, fives=15, sixes=18) | {
    "three_of_a_kind": 25,
    "full_house": 25,
    "small_straight": 30,
    "large_straight": 40,
    "yatzy": 50,
    "chance": 28,
}
FINISHED = FOURS_OPEN | {"fours": 12, "four_of_a_kind": 12, "yatzy": 0, "chance": 22}
#: At 203 to 281, the best chance is 4.46%. Scoring the straight, or a zero, leaves 4.39%.
LONG_SHOT = Position(
    "23456",
    1,
    {"ones": 1, "twos": 6, "threes": 9, "fours": 4, "fives": 15, "sixes": 12, "chance": 26}
    | {"three_of_a_kind": 25, "full_house": 25, "small_straight": 30, "yatzy": 50},
    card_without("three_of_a_kind", ones=1, twos=2, threes=6, fours=12, fives=15, sixes=18)
    | {"four_of_a_kind": 28, "small_straight": 30, "yatzy": 50, "chance": 19, "yatzy_bonuses": 1},
)
