"""The 44 actions, which of them are legal, and the moves that they stand for.

Actions 0 to 30 roll again, keeping the i-th of the ascending dice where bit i is set.
Actions 31 to 43 score in box `action - 31`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from yatzy_env.compiled import kernel
from yatzy_env.dice import KEEP_INDEX, N_DICE, REROLLS, ROLLS
from yatzy_env.errors import IllegalActionError, YatzyError, shown
from yatzy_env.rules import ALIKE_FACE, BOXES, LEGAL_BOXES, N_BOXES
from yatzy_env.spelling import read_box, read_dice, read_keys

FIRST_SCORE = (1 << N_DICE) - 1
N_ACTIONS = FIRST_SCORE + N_BOXES
ALL_ACTIONS = (1 << N_ACTIONS) - 1


def _kept(dice: Sequence[int], action: int) -> tuple[int, ...]:
    return tuple(die for slot, die in enumerate(dice) if action >> slot & 1)


#: [roll, action]: the keep.
ACTION_KEEP = np.array(
    [[KEEP_INDEX[_kept(roll, action)] for action in range(FIRST_SCORE)] for roll in ROLLS],
    np.uint16,
)
#: [roll, action]: of the twins that keep the same faces, only the leftmost is in the mask.
MASKED_TWIN = np.tile(np.arange(N_ACTIONS), (len(ROLLS), 1))
MASKED_TWIN[:, :FIRST_SCORE] = (ACTION_KEEP[:, :, None] == ACTION_KEEP[:, None, :]).argmax(2)
LEFTMOST = MASKED_TWIN[:, :FIRST_SCORE] == np.arange(FIRST_SCORE)
#: [rolls left, roll]: the set of keeps in the mask.
_MASKED_KEEPS = np.outer(np.arange(REROLLS + 1) > 0, LEFTMOST @ (1 << np.arange(FIRST_SCORE)))


@kernel
def masked_actions(roll: int, rolls_left: int, filled: int) -> int:
    """The set of actions in the mask."""
    boxes = np.int64(LEGAL_BOXES[ALIKE_FACE[roll], filled])
    return boxes << FIRST_SCORE | _MASKED_KEEPS[rolls_left, roll]


@kernel
def is_accepted(action: int, roll: int, rolls_left: int, filled: int) -> bool:
    """Whether the action, or its twin, is in the mask."""
    if action < FIRST_SCORE:
        return action >= 0 and rolls_left > 0
    return action < N_ACTIONS and masked_actions(roll, 0, filled) >> action & 1 != 0


@dataclass(frozen=True)
class Move:
    """Either `Move(keep=(4, 4, 4))`, which rolls the other dice, or `Move(score="fours")`."""

    keep: tuple[int, ...] | None = None
    score: str | None = None

    def __post_init__(self) -> None:
        if (self.keep is None) == (self.score is None):
            raise YatzyError('a move is either {"keep": [4, 4]} or {"score": "fours"}')
        if self.keep is None:
            object.__setattr__(self, "score", BOXES[read_box(self.score)])
        else:
            object.__setattr__(self, "keep", read_dice(self.keep, "keep"))

    @classmethod
    def from_dict(cls, data: object) -> "Move":
        entries: dict[str, Any] = read_keys(data, ("keep", "score"), "a move")
        return cls(**entries)

    def to_dict(self) -> dict[str, Any]:
        return {"score": self.score} if self.keep is None else {"keep": list(self.keep)}

    @classmethod
    def from_action(cls, action: int, dice: Sequence[int]) -> "Move":
        if not 0 <= action < N_ACTIONS:
            raise IllegalActionError(f"actions run from 0 to 43, not {shown(int(action))}")
        if action >= FIRST_SCORE:
            return cls(score=BOXES[action - FIRST_SCORE])
        return cls(keep=_kept(sorted(dice), action))

    def to_action(self, dice: Sequence[int]) -> int:
        """The action in the mask that makes this move with these dice."""
        if self.keep is None:
            return FIRST_SCORE + read_box(self.score)
        if len(self.keep) == N_DICE:
            raise IllegalActionError("a roll moves at least one die: keep four or fewer, or score")
        action, lacking = 0, list(self.keep)
        for slot, die in enumerate(sorted(dice)):
            if die in lacking:
                lacking.remove(die)
                action |= 1 << slot
        if not lacking:
            return action
        raise IllegalActionError(f"cannot {self}: the dice are {' '.join(map(str, dice))}")

    def __str__(self) -> str:
        if self.keep is None:
            return f"score {self.score}"
        return f"keep {' '.join(map(str, self.keep)) or 'nothing'}"
