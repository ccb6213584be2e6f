"""Draws actions by a hash of a seed and the row, so that the same two always give the same."""

from typing import Any

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine.simd import stack
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.dice import as_seed, mix
from yatzy_env.rules.rows import as_rows
from yatzy_env.rules.tables import Floats, Integers

ROW_COUNTER = -2  # apart from the keys of the same seed's dice
_LANES = 64  # rows that are hashed side by side, since one row's steps wait for each other


@inlined
def fraction(key: np.uint64) -> float:
    return np.int64(key >> np.uint64(11)) * 2.0**-53


@kernel
def _hash_rows(seeds: Any, rows: Integers, out: Floats) -> None:
    keys = stack(np.uint64, 1, _LANES)[0]
    for first in range(0, len(rows), _LANES):
        part = rows[first : first + _LANES]
        for lane in range(len(part)):
            keys[lane] = mix(seeds[first + lane], ROW_COUNTER)
        for column in range(rows.shape[1]):
            for lane in range(len(part)):
                keys[lane] = mix(keys[lane], part[lane, column])
        for lane in range(len(part)):
            out[first + lane] = fraction(keys[lane])


def draw_actions(weights: np.ndarray, rows: Any, seed: Any, rules: RulesLike = None) -> np.ndarray:
    """Draw an action a row in proportion to `weights` [n, actions].

    `seed` is one for all the rows, or uint64 [n].
    """
    fractions, seeds = np.empty(len(weights)), np.empty(len(weights), np.uint64)
    seeds[:] = seed if np.ndim(seed) else as_seed(seed)
    _hash_rows(seeds, as_rows(rows, Rules.named(rules)), fractions)
    running: Any = np.cumsum(
        weights, axis=1, dtype=np.int8 if weights.dtype == bool else np.float64
    )
    return (running > fractions[:, None] * running[:, -1:]).argmax(axis=1)
