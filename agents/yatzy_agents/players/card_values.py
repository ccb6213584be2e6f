"""Plays for points from the value of every card, as a robot's weights or tables give it.

That is many times as fast as its graph, which values the next cards anew for each decision.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from yatzy_agents.exact.dense import Perceptron
from yatzy_agents.exact.solver import Solution
from yatzy_agents.exact.states import space_of
from yatzy_agents.exact.win_constants import POINTS_TIE
from yatzy_agents.players.robot_file import POLICY
from yatzy_env import Rules

_POINTS_PER_UNIT = 16.0  # about what a box brings, so that the layers work near 1
_PACE_PER_UNIT = 5.0
_BLOCKS_AT_ONCE = 1024


def points_to_come(
    out: Any, open_boxes: Any, par: Any, lacking: Any, bonus: int, sigmoid: Callable[[Any], Any]
) -> Any:
    """[..., upper]: the boxes' points and part of the bonus, from the outputs of `value`'s network.
    It takes NumPy arrays or torch tensors."""
    count = open_boxes.sum(-1)[..., None]
    boxes = (out[..., :1] * count**0.5 + count) * _POINTS_PER_UNIT
    pace = ((open_boxes * par).sum(-1)[..., None] - lacking) / _PACE_PER_UNIT
    share = sigmoid(out[..., 1:2] + (1 + out[..., 2:3]) * pace + out[..., 3:])
    return (boxes + bonus * share * (lacking > 0)) * count.clip(max=1)


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(x / 2)) / 2


def of_network(
    weights: Mapping[str, np.ndarray], layers: Sequence[str], rules: Rules, owner: str = POLICY
) -> Solution:
    """From the named weights of a `value` robot. `owner` begins the names of that policy's."""
    network = Perceptron(weights, [owner + name for name in layers])
    par, lacking, space = weights[f"{owner}par"], weights[f"{owner}lacking"], space_of(rules)
    values = np.empty((space.n_blocks, space.n_uppers))
    for first in range(0, space.n_blocks, _BLOCKS_AT_ONCE):
        blocks = np.arange(first, min(first + _BLOCKS_AT_ONCE, space.n_blocks))
        flags = ((blocks ^ rules.all_boxes)[:, None] >> np.arange(rules.n_boxes + 1) & 1).astype(
            "f"
        )
        out = network(flags * 2 - 1)  # of the open boxes, and whether the card is armed
        values[blocks] = points_to_come(
            out, flags[:, :-1], par, lacking, rules.upper_bonus, _sigmoid
        )
    return Solution(values.ravel(), rules)


def best_actions(values: np.ndarray) -> np.ndarray:
    """Each row's first action that is as good as its best, by `values` [n, actions]."""
    return (values >= values.max(1, keepdims=True) - POINTS_TIE).argmax(1)
