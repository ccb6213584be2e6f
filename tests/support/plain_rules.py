"""The rules once more, written plainly and apart from the engine, as the tests' own answer.

`rules` is a dict like those in SETS, and by default the first.
"""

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
NORDIC_LOWER = ["one_pair", "two_pairs", *LOWER[:2], *LOWER[3:5], "full_house", "chance", "yatzy"]
FORCED = {
    "extends": "forced-joker",
    "boxes": UPPER + LOWER,
    "upper_goal": 63,
    "upper_bonus": 35,
    "yatzy_bonus": 100,
    "joker": "forced",
}
NORDIC = FORCED | {"extends": "scandinavian", "boxes": UPPER + NORDIC_LOWER, "upper_bonus": 50}
SETS = {
    "forced-joker": FORCED,
    "free-joker": FORCED | {"joker": "free"},
    "no-joker": FORCED | {"joker": "none"},
    "no-bonus": FORCED | {"joker": "none", "yatzy_bonus": 0},
    "scandinavian": NORDIC | {"joker": "none", "yatzy_bonus": 0},
    "yacht": FORCED
    | {"boxes": UPPER + LOWER[1:], "joker": "none", "yatzy_bonus": 0}
    | {"points": {"full_house": "sum", "small_straight": 15, "large_straight": 30}},
}
#: Each is also what a rules file may hold.
HOUSES = {
    "short": FORCED
    | {"boxes": ["twos", "sixes", "two_pairs", "full_house", "yatzy"], "upper_goal": 22}
    | {"upper_bonus": 17, "yatzy_bonus": 40},
    "nordic-joker": NORDIC | {"upper_goal": 42, "yatzy_bonus": 0, "joker": "free"},
    "no-upper": NORDIC | {"boxes": ["small_straight", "chance", "yatzy"], "upper_bonus": 0},
    "one-box": SETS["no-bonus"] | {"boxes": ["fives"], "upper_goal": 15},
    "odd-points": FORCED
    | {"boxes": ["sixes", "one_pair", *LOWER[1:2], *LOWER[3:]], "upper_goal": 18}
    | {"points": {"one_pair": "sum", "four_of_a_kind": 50, "large_straight": 1, "chance": 7}},
}
EVERY = SETS | HOUSES
#: Here a solo raw observation is as wide as a duel's features.
NINE_BOXES = FORCED | {"boxes": UPPER + LOWER[-3:]}


def own_box_is_open(dice, card, rules):
    return UPPER[dice[0] - 1] in rules["boxes"] and UPPER[dice[0] - 1] not in card


def is_joker(dice, card, rules=FORCED):
    if min(dice) != max(dice) or "yatzy" not in card or rules["joker"] == "none":
        return False
    return rules["joker"] == "forced" or not own_box_is_open(dice, card, rules)


def points(dice, box, card, rules=FORCED):
    usual, own = usual_points(dice, box, card, rules), rules.get("points", {}).get(box)
    if own is None or usual == 0:
        return usual
    return sum(dice) if own == "sum" else own


def usual_points(dice, box, card, rules):
    a, b, c, d, e = sorted(dice)
    faces = "".join(map(str, sorted(set(dice))))
    joker, nordic = is_joker(dice, card, rules), rules["extends"] == "scandinavian"
    pairs = sorted({x for x, y in ((a, b), (b, c), (c, d), (d, e)) if x == y})
    if box in UPPER:
        return sum(die for die in dice if die == UPPER.index(box) + 1)
    if box == "one_pair":
        return 2 * pairs[-1] if pairs else 0
    if box == "two_pairs":
        return 4 * a if joker else 2 * sum(pairs) if len(pairs) == 2 else 0
    if box == "three_of_a_kind":
        return (3 * c if nordic else sum(dice)) if a == c or b == d or c == e else 0
    if box == "four_of_a_kind":
        return (4 * c if nordic else sum(dice)) if a == d or b == e else 0
    if box == "full_house":
        return (sum(dice) if nordic else 25) if joker or (a == b != d == e and c in (a, e)) else 0
    if box == "small_straight" and nordic:
        return 15 if joker or faces == "12345" else 0
    if box == "small_straight":
        return 30 if joker or any(run in faces for run in ("1234", "2345", "3456")) else 0
    if box == "large_straight" and nordic:
        return 20 if joker or faces == "23456" else 0
    if box == "large_straight":
        return 40 if joker or faces in ("12345", "23456") else 0
    if box == "yatzy":
        return 50 if a == e else 0
    return sum(dice)


def legal_boxes(dice, card, rules=FORCED):
    free = [box for box in rules["boxes"] if box not in card]
    if rules["joker"] != "forced" or not is_joker(dice, card, rules):
        return free
    if own_box_is_open(dice, card, rules):
        return [UPPER[dice[0] - 1]]
    return [box for box in free if box not in UPPER] or free


def total(card, rules=FORCED):
    upper = sum(card.get(box, 0) for box in UPPER)
    bonuses = rules["upper_bonus"] * (upper >= rules["upper_goal"])
    bonuses += rules["yatzy_bonus"] * card.get("yatzy_bonuses", 0)
    return sum(card.get(box, 0) for box in rules["boxes"]) + bonuses


def scored(dice, box, card, rules=FORCED):
    after = {**card, box: points(dice, box, card, rules)}
    if min(dice) == max(dice) and card.get("yatzy") == 50 and rules["yatzy_bonus"]:
        after["yatzy_bonuses"] = card.get("yatzy_bonuses", 0) + 1
    return after
