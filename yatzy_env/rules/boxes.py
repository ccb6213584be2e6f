"""The boxes, and the points that dice write in them, in both ways of scoring."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

from yatzy_env.rules.dice import N_DICE

OPEN = -1  # in place of a box's points
YATZY_POINTS = 50
UPPER = ("ones", "twos", "threes", "fours", "fives", "sixes")
PAIRS = ("one_pair", "two_pairs")
_ALIKE = ("three_of_a_kind", "four_of_a_kind")
_STRAIGHTS = ("small_straight", "large_straight")
#: For each way of scoring, every box in the order of its card.
ORDER = {
    "american": (*UPPER, *PAIRS, *_ALIKE, "full_house", *_STRAIGHTS, "yatzy", "chance"),
    "scandinavian": (*UPPER, *PAIRS, *_ALIKE, *_STRAIGHTS, "full_house", "chance", "yatzy"),
}
SUM = "sum"  # in place of a number of points: all five dice
Worth: TypeAlias = int | str
#: What a roll that fits a box writes there. The other boxes add up the dice that make them fit.
WORTHS: dict[str, dict[str, Worth]] = {
    "american": dict.fromkeys((*_ALIKE, "chance"), SUM)
    | {"full_house": 25, "small_straight": 30, "large_straight": 40, "yatzy": YATZY_POINTS},
    "scandinavian": dict.fromkeys(("full_house", "chance"), SUM)
    | {"small_straight": 15, "large_straight": 20, "yatzy": YATZY_POINTS},
}


def is_usual(box: str, worth: Worth, scoring: str, has_joker: bool) -> bool:
    """Whether a worth changes nothing. Only one roll fits a Scandinavian straight, but for a joker,
    and its usual points are that roll's sum."""
    is_one_roll = scoring == "scandinavian" and box in _STRAIGHTS and not has_joker
    return worth == WORTHS[scoring].get(box) or (is_one_roll and worth == SUM)


def points_of(
    dice: tuple[int, ...], scoring: str, worths: Mapping[str, Worth], joker: bool
) -> dict[str, int]:
    """What ascending dice write in each box. A joker is five alike that fits every pattern."""
    counts, total = Counter(dice), sum(dice)

    def highest(count: int) -> int:
        return max((face for face in counts if counts[face] >= count), default=0)

    def has_run(length: int) -> bool:
        return any(all(low + step in counts for step in range(length)) for low in counts)

    if scoring == "american":
        is_small, is_large = has_run(4), has_run(5)
    else:
        is_small, is_large = dice == (1, 2, 3, 4, 5), dice == (2, 3, 4, 5, 6)
    pairs = [face for face in counts if counts[face] >= 2] * (1 + joker)
    points = {name: face * counts[face] for face, name in enumerate(UPPER, 1)} | {
        "one_pair": 2 * highest(2),
        "two_pairs": 2 * sum(pairs) * (len(pairs) == 2),
        "three_of_a_kind": 3 * highest(3),
        "four_of_a_kind": 4 * highest(4),
    }
    fits = {box: points[box] > 0 for box in (*PAIRS, *_ALIKE)} | {
        "full_house": joker or sorted(counts.values()) == [2, 3],
        "small_straight": joker or is_small,
        "large_straight": joker or is_large,
        "yatzy": highest(N_DICE) > 0,
        "chance": True,
    }
    return points | {
        box: fits[box] * (total if worth == SUM else int(worth)) for box, worth in worths.items()
    }
