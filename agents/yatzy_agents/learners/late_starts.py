"""Late cards for training games to begin from.

Most points are lost late in the game, on cards that good play seldom leads to.
"""

import numpy as np

from yatzy_env import Card
from yatzy_env.rules.boxes import OPEN

_REOPENED = (0.15, 0.65)  # the least and the most, as shares of the boxes that a game fills


def reopened(points: np.ndarray, start: Card) -> np.ndarray:
    """Cards [n, seats, columns], from the `points` [n, seats, boxes] of finished ones.

    A game's cards each get the same number of boxes opened again, at random. Those of `start` stay.
    """
    *boxes, extra_yatzys = start.columns
    is_played = np.array(boxes) == OPEN
    counts = np.rint(np.random.uniform(*_REOPENED, len(points)) * is_played.sum()).clip(min=1)
    ranks = np.where(is_played, np.random.random(points.shape), 1).argsort().argsort()
    cards = np.where(ranks < counts[:, None, None], OPEN, points)
    return np.pad(cards.astype(np.int64), [(0, 0), (0, 0), (0, 1)], constant_values=extra_yatzys)
