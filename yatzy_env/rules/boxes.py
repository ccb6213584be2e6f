"""The boxes, and the points that dice write in them, in both ways of scoring."""

from collections import Counter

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


def points_of(dice: tuple[int, ...], scoring: str, joker: bool) -> dict[str, int]:
    """What ascending dice write in each box. A joker is five alike that fits every pattern."""
    counts, total = Counter(dice), sum(dice)

    def highest(count: int) -> int:
        return max((face for face in counts if counts[face] >= count), default=0)

    def has_run(length: int) -> bool:
        return any(all(low + step in counts for step in range(length)) for low in counts)

    pairs = [face for face in counts if counts[face] >= 2] * (1 + joker)
    is_full_house = joker or sorted(counts.values()) == [2, 3]
    points = {name: face * counts[face] for face, name in enumerate(UPPER, 1)} | {
        "one_pair": 2 * highest(2),
        "two_pairs": 2 * sum(pairs) * (len(pairs) == 2),
        "yatzy": YATZY_POINTS * (highest(N_DICE) > 0),
        "chance": total,
    }
    if scoring == "american":
        return points | {
            "three_of_a_kind": total * (highest(3) > 0),
            "four_of_a_kind": total * (highest(4) > 0),
            "full_house": 25 * is_full_house,
            "small_straight": 30 * (joker or has_run(4)),
            "large_straight": 40 * (joker or has_run(5)),
        }
    return points | {
        "three_of_a_kind": 3 * highest(3),
        "four_of_a_kind": 4 * highest(4),
        "full_house": total * is_full_house,
        "small_straight": 15 * (joker or dice == (1, 2, 3, 4, 5)),
        "large_straight": 20 * (joker or dice == (2, 3, 4, 5, 6)),
    }
