"""What scoring a roll does to a card. The engine, the solver, the graphs and the text all ask here.

`rules` is a `Rules` in Python, and its `record` in a kernel. A set of boxes is an integer whose
bit b stands for box b. `face` is that of five alike, or 0 for any other roll. Of a card, the
future depends on three things: its `filled` boxes, its `upper` total capped at the goal, and
whether it is `armed` (1) by 50 in the Yatzy box.
"""

from typing import Any

import numpy as np

from yatzy_env.compiled import inlined

JOKERS = ("none", "free", "forced")
_NONE, _FREE, _FORCED = range(3)
#: Where a joker may go. The last three are the steps of the forced joker's order.
NO_JOKER, ANY_BOX, OWN_BOX, LOWER_BOX, UPPER_BOX = range(5)


@inlined
def joker_step(rules: Any, face: Any, filled: Any) -> int:
    if face == 0 or rules.joker_kind == _NONE or filled & rules.yatzy_bit == 0:
        return NO_JOKER
    own_is_open = rules.face_bits[face] & ~filled != 0
    if rules.joker_kind == _FREE:
        return NO_JOKER if own_is_open else ANY_BOX
    if own_is_open:
        return OWN_BOX
    return LOWER_BOX if rules.lower_boxes & ~filled else UPPER_BOX


@inlined
def placing(rules: Any, face: Any, filled: Any) -> tuple[int, int]:
    """The boxes that may take a roll, and 1 if it is a joker there."""
    free, step = rules.all_boxes & ~filled, joker_step(rules, face, filled)
    if step == OWN_BOX:
        return rules.face_bits[face], 1
    if step == LOWER_BOX:
        return free & rules.lower_boxes, 1
    return free, int(step != NO_JOKER)


# The rest is plain arithmetic, so that it also applies to whole arrays and tensors.
# `bit` is the scored box as a set, and `upper_points` its points if it is an upper box, else 0.


@inlined
def extra_yatzys(rules: Any, armed: Any, face: Any) -> Any:
    """1 if scoring the roll earns the extra-Yatzy bonus."""
    return armed * (face > 0) * int(rules.yatzy_bonus > 0)


@inlined
def gain(rules: Any, upper: Any, armed: Any, face: Any, points: Any, upper_points: Any) -> Any:
    """What the card's total gains."""
    reaches_goal = (upper < rules.upper_goal) & (upper + upper_points >= rules.upper_goal)
    extra = extra_yatzys(rules, armed, face)
    return points + rules.upper_bonus * reaches_goal + rules.yatzy_bonus * extra


@inlined
def after(
    rules: Any, filled: Any, upper: Any, armed: Any, face: Any, bit: Any, upper_points: Any
) -> Any:
    """The card's `filled`, `upper` and `armed` afterwards."""
    upper = upper + upper_points
    capped = upper - (upper - rules.upper_goal) * (upper > rules.upper_goal)
    return filled + bit, capped, armed + 1 * ((bit == rules.yatzy_bit) & (face > 0))


@inlined
def card_total(rules: Any, points: Any, upper: Any, bonuses: Any) -> Any:
    """A card's total, from the sum of its boxes, that of its upper section, and its extras."""
    return points + rules.upper_bonus * (upper >= rules.upper_goal) + rules.yatzy_bonus * bonuses


@inlined
def outcome(lead: Any) -> Any:
    """The higher total wins: 1, 0 for a draw, or -1."""
    return np.sign(lead)
