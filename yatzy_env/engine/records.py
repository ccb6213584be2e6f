"""How the engine holds a game. Nothing outside `engine` reads these records.

In every kernel, `games` is a GAME array [n] and `cards` a CARD array [n, seats]. A kernel works
on the games that `which` lists, and its other arrays have one entry for each of those.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from yatzy_env.compiled import inlined
from yatzy_env.rules.tables import BOX_SLOTS, RulesRecord

GAME = np.dtype(
    [
        ("key", np.uint64),  # decides all the game's dice; made of the next two
        ("seed", np.uint64),
        ("number", np.int64),
        ("roll", np.uint8),
        ("rolls_left", np.uint8),
        ("seat", np.uint8),  # whose move it is
        ("turn", np.uint8),  # twice the mover's round, plus that seat
        ("done", np.bool_),
        ("forfeited", np.bool_),  # ended by an illegal action of `seat`
        ("unused_rolls", np.uint8),  # the rolls that were left then
        ("own_seed", np.bool_),  # then the slot plays every game of it, not every n-th
    ],
    align=True,
)
CARD = np.dtype(
    [
        # The first six are those of an observation, in its order.
        ("upper", np.int16),  # capped at the goal
        ("pace", np.int16),  # that, less three of each filled face
        ("at_goal", np.int16),
        ("armed", np.int16),  # 1 when the Yatzy box holds 50
        ("round", np.int16),  # how many boxes are filled
        ("total", np.int16),
        ("filled", np.uint16),
        ("spare", np.int16),
        ("columns", np.int8, BOX_SLOTS),  # as in a row: each box's points, then the extra Yatzys
    ],
    align=True,
)
# In a kernel, a record's fields are its attributes, which no annotation can say.
Game: TypeAlias = Any
Card: TypeAlias = Any
GameArray: TypeAlias = Any  # GAME [n]
CardArray: TypeAlias = Any  # CARD [n, seats], or one game's [seats]
Bytes = NDArray[np.int8]
Flags = NDArray[np.bool_]
Draws = NDArray[np.uint64]


@inlined
def set_state(rules: RulesRecord, card: Card, filled: int, upper: int, armed: int) -> None:
    card.filled, card.upper, card.armed = filled, upper, armed
    card.pace = upper - rules.par[np.uint8(filled & rules.upper_boxes)]
    card.at_goal = upper >= rules.upper_goal
