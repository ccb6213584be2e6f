"""Writes action masks, from the engine's games and from rows."""

from typing import Any

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine.records import Bytes, CardArray, GameArray
from yatzy_env.engine.simd import ALL, put
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.actions import masked_actions
from yatzy_env.rules.rows import read_turns
from yatzy_env.rules.tables import BOX_SLOTS, Index, Integers, RulesArray

_HEAD = 32  # columns that every mask has
_TRUE = np.ones((1, _HEAD), np.int8)


@inlined
def put_mask(masks: Bytes, j: Index, actions: int) -> None:
    """Two stores of fixed widths, which overlap, cover a mask of any width."""
    tail = masks.shape[1] - BOX_SLOTS
    put(masks, j, 0, _TRUE, 0, _HEAD, actions)
    put(masks, j, tail, _TRUE, 0, BOX_SLOTS, actions >> tail)


@kernel
def write_masks(
    rule_set: RulesArray, games: GameArray, cards: CardArray, which: Integers, masks: Bytes
) -> None:
    rules = rule_set[0]
    for j in range(len(which)):
        i = np.uint64(which[j])
        game = games[i]
        actions = masked_actions(rules, game.roll, game.rolls_left, cards[i, game.seat].filled)
        put_mask(masks, j, actions | ALL * game.done)


@kernel
def _write_masks_of_turns(
    rule_set: RulesArray, roll: Integers, rolls_left: Integers, filled: Integers, masks: Bytes
) -> None:
    rules = rule_set[0]
    for i in range(len(masks)):
        actions = masked_actions(rules, roll[i], rolls_left[i], filled[i])
        put_mask(masks, i, ALL if filled[i] == rules.all_boxes else actions)


def action_masks(rows: Any, rules: RulesLike = None) -> np.ndarray:
    """bool [n, actions]: for each row, one action for each of its legal moves."""
    rules = Rules.named(rules)
    turns = read_turns(rows, rules)
    masks = np.empty((len(turns.roll), rules.n_actions), np.int8)
    _write_masks_of_turns(rules.record, turns.roll, turns.rolls_left, turns.filled, masks)
    return masks.view(bool)
