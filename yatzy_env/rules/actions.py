"""The actions, and which of them are legal.

Actions 0 to 30 roll again, keeping the i-th of the ascending dice where bit i is set.
Action 31 + b scores in box b. A set of actions is an integer whose bit a stands for action a.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from yatzy_env.compiled import inlined
from yatzy_env.rules.dice import ALIKE_FACE, KEEP_INDEX, N_DICE, REROLLS, ROLLS
from yatzy_env.rules.tables import BOX_SLOTS, Index
from yatzy_env.rules.transition import placing

FIRST_SCORE = (1 << N_DICE) - 1


def kept(dice: Sequence[int], action: int) -> tuple[int, ...]:
    return tuple(die for slot, die in enumerate(dice) if action >> slot & 1)


#: [roll, action]: the keep.
ACTION_KEEP = np.array(
    [[KEEP_INDEX[kept(roll, action)] for action in range(FIRST_SCORE)] for roll in ROLLS],
    np.uint16,
)
ACTION_KEEP.flags.writeable = False
#: [roll, action]: of the twins that keep the same faces, only the leftmost is in the mask.
TWIN = (ACTION_KEEP[:, :, None] == ACTION_KEEP[:, None, :]).argmax(2)
LEFTMOST = np.arange(FIRST_SCORE) == TWIN
#: [rolls left, roll]: the set of keeps in the mask.
MASKED_KEEPS = np.outer(np.arange(REROLLS + 1) > 0, LEFTMOST @ (1 << np.arange(FIRST_SCORE)))
#: [rolls left, roll]: how many they are. [roll, k]: the k-th of them, and then the other keeps.
COUNT_KEEPS = np.bitwise_count(MASKED_KEEPS)
NTH_KEEP = np.argsort(~MASKED_KEEPS[-1, :, None] >> np.arange(32) & 1, kind="stable").astype("u1")


def masked_twins(rolls: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """For accepted actions, those in the mask that make the same moves."""
    return np.where(actions < FIRST_SCORE, TWIN[rolls, actions % FIRST_SCORE], actions)


@inlined
def masked_actions(rules: Any, roll: int, rolls_left: int, filled: int) -> int:
    """The set of actions in the mask."""
    boxes, _ = placing(rules, ALIKE_FACE[roll], filled)
    return boxes << FIRST_SCORE | MASKED_KEEPS[rolls_left, roll]


@inlined
def may_keep(action: int, rolls_left: int) -> bool:
    """For an action below FIRST_SCORE."""
    return action >= 0 and rolls_left > 0


@inlined
def may_score(box: int, legal_boxes: int) -> bool:
    return box < BOX_SLOTS and legal_boxes >> box & 1 != 0


@inlined
def is_accepted(rules: Any, action: int, roll: int, rolls_left: int, filled: Index) -> bool:
    """Whether the action, or its twin, is in the mask."""
    if action < FIRST_SCORE:
        return may_keep(action, rolls_left)
    return may_score(action - FIRST_SCORE, placing(rules, ALIKE_FACE[roll], filled)[0])
