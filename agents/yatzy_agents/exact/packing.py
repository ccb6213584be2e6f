"""Numbers the solo states densely, so that a robot's tables hold each future once."""

import functools
from typing import NamedTuple

import numpy as np

from yatzy_agents.exact.states import Space, count_open, unpack


class Packing(NamedTuple):
    """A state's entry is `start[block] + rank[filled upper boxes, upper total]`.

    Those with the fewest open boxes come first, so a table of late states can simply stop.
    """

    start: np.ndarray
    rank: np.ndarray
    states: np.ndarray  # [entry]: one that has it
    open_boxes: np.ndarray  # [entry]


@functools.lru_cache(maxsize=8)
def packing_of(space: Space) -> Packing:
    rules, twins = space.rules, space.twin_uppers.copy()
    at_goal = twins[:, -1] >= 0
    twins[at_goal, -1] = rules.upper_goal  # unlike its twins, it has the bonus
    is_first = twins == np.arange(space.n_uppers)
    rank = np.take_along_axis(is_first.cumsum(1) - 1, twins.clip(min=0), 1).clip(min=0)
    every = np.flatnonzero(space.reachable)
    filled, upper, _ = unpack(rules, every)
    states = every[is_first[filled & rules.upper_boxes, upper]]
    open_boxes = count_open(rules, states)
    order = np.argsort(open_boxes, kind="stable")
    blocks, firsts = np.unique(states[order] // space.n_uppers, return_index=True)
    start = np.zeros(space.n_blocks, np.int32)
    start[blocks] = firsts
    return Packing(start, rank.astype(np.int32), states[order], open_boxes[order])


def entries(space: Space, start: np.ndarray, rank: np.ndarray, states: np.ndarray) -> np.ndarray:
    filled, upper, _ = unpack(space.rules, states)
    return start[states // space.n_uppers] + rank[filled & space.rules.upper_boxes, upper]
