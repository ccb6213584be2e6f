"""House rules that are small enough to be solved and packed at once."""

import json
from pathlib import Path

SMALL = {
    "name": "Club",
    "boxes": ["fours", "fives", "one_pair", "full_house", "yatzy"],
    "points": {"full_house": "sum"},
    "upper_goal": 27,
    "upper_bonus": 20,
    "joker": "free",
}
OTHER = {"boxes": ["sixes", "large_straight", "chance"], "upper_bonus": 0}


def rules_file(rules):
    (path := Path(f"rules-{len(rules['boxes'])}.yaml")).write_text(json.dumps(rules))
    return path
