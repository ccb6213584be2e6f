"""The rules once more, written plainly and apart from the engine, as the tests' own answer."""

UPPER = ["ones", "twos", "threes", "fours", "fives", "sixes"]
LOWER = [
    "three_of_a_kind",
    "four_of_a_kind",
    "full_house",
    "small_straight",
    "large_straight",
    "yatzy",
    "chance",
]


def is_joker(dice, card):
    return min(dice) == max(dice) and "yatzy" in card


def points(dice, box, card):
    a, b, c, d, e = sorted(dice)
    faces = "".join(map(str, sorted(set(dice))))
    joker = is_joker(dice, card)
    if box in UPPER:
        return sum(die for die in dice if die == UPPER.index(box) + 1)
    if box == "three_of_a_kind":
        return sum(dice) if a == c or b == d or c == e else 0
    if box == "four_of_a_kind":
        return sum(dice) if a == d or b == e else 0
    if box == "full_house":
        return 25 if joker or (a == b != d == e and c in (a, e)) else 0
    if box == "small_straight":
        return 30 if joker or any(run in faces for run in ("1234", "2345", "3456")) else 0
    if box == "large_straight":
        return 40 if joker or faces in ("12345", "23456") else 0
    if box == "yatzy":
        return 50 if a == e else 0
    return sum(dice)


def legal_boxes(dice, card):
    free = [box for box in UPPER + LOWER if box not in card]
    if not is_joker(dice, card):
        return free
    if UPPER[dice[0] - 1] in free:
        return [UPPER[dice[0] - 1]]
    return [box for box in free if box in LOWER] or free


def total(card):
    upper = sum(card.get(box, 0) for box in UPPER)
    lower = sum(card.get(box, 0) for box in LOWER)
    return upper + (35 if upper >= 63 else 0) + lower + 100 * card.get("yatzy_bonuses", 0)


def scored(dice, box, card):
    after = {**card, box: points(dice, box, card)}
    if is_joker(dice, card) and card["yatzy"] == 50:
        after["yatzy_bonuses"] = card.get("yatzy_bonuses", 0) + 1
    return after
