"""`heuristic`: a person's rules of thumb, with no search."""

import dataclasses
import functools
from typing import Any

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.rules import Rules, RulesLike, transition
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.boxes import UPPER
from yatzy_env.rules.dice import ALIKE_FACE, FIRST_ROLL, KEEPS, N_DICE
from yatzy_env.rules.rows import as_rows, is_malformed, read_card, read_roll, refuse_row
from yatzy_env.rules.rule_set import OWN, ROLLS_LEFT
from yatzy_env.rules.tables import Integers, RulesArray, RulesRecord

#: What each box usually brings. The upper ones are three of the face, the pace for the bonus.
_PAR = {name: 3 * face for face, name in enumerate(UPPER, 1)} | {
    "one_pair": 9,
    "two_pairs": 15,
    "yatzy": 9,
    "chance": 25,
}
_PAR_BY_SCORING = {  # three and four of a kind, full house, small and large straight
    "american": (17, 9, 15, 22, 20),
    "scandinavian": (11, 8, 14, 7, 9),
}
_PATTERNS = ("three_of_a_kind", "four_of_a_kind", "full_house", "small_straight", "large_straight")
#: Upper points count double, since they also earn the bonus; ones and twos are cheap to waste.
_UPPER_WEIGHT = 2


def _merits(keep: tuple[int, ...], scoring: str) -> dict[str, float]:
    """How good a start some dice are on each box."""
    faces, size = sorted(set(keep)), len(keep)
    merits = {"chance": 1 + (sum(keep) - 4 * size) / N_DICE}
    if len(faces) == 1:  # 1. Collect one face: the more and the higher, the better.
        (face,) = faces
        merits[UPPER[face - 1]] = 4 * size + face * (size - 1) / 3 + face / 10
        merits["three_of_a_kind"] = merits["four_of_a_kind"] = 2.5 * size + face * (size + 1) / 5
        merits["yatzy"] = size * size + face / 10
        merits["full_house"] = 2 * size * (size < 4)
        merits["one_pair"] = merits["two_pairs"] = face * size / 2 * (size < 3)
    elif size == len(faces) and scoring == "american":  # 2. Go for a straight, best if open-ended.
        span, open_ended = faces[-1] - faces[0] + 1 if faces else 0, not {1, 6} & set(faces)
        merits["small_straight"] = (span <= 4) * ([0, 0, 3, 8, 14][size] + open_ended)
        merits["large_straight"] = (span <= 5) * ([0, 0, 2, 5, 10][size] + open_ended * size / 2)
    elif size == len(faces):
        for box, outside in (("small_straight", 6), ("large_straight", 1)):
            merits[box] = (outside not in faces) * [0, 0, 2, 5, 11][size]
    elif size == 4 and keep[0] == keep[1] and keep[2] == keep[3]:  # 3. Two pairs lead to more.
        merits["full_house"], merits["two_pairs"] = 10, 6 + sum(keep) / 3
    return merits


@functools.lru_cache(maxsize=8)
def _tables(rules: Rules) -> tuple[np.ndarray, np.ndarray, int, int, int]:
    """The arguments of `_choose`, from `ranks` to `small`."""
    starts = [_merits(keep, rules.scoring) for keep in KEEPS[:FIRST_ROLL]]
    merits = np.zeros((16, FIRST_ROLL))
    merits[: rules.n_boxes] = [[each.get(box, 0) for each in starts] for box in rules.boxes]
    # The figures above are for the usual points. A box that a house makes dearer counts for more.
    dearness = rules.points[0].sum(0) / dataclasses.replace(rules, house_points=()).points[0].sum(0)
    merits[: rules.n_boxes] *= np.sqrt(dearness[:, None])  # in full, it would chase too much
    is_open = np.arange(256)[:, None, None] >> np.arange(8)[:, None] & 1
    best = np.array([(is_open * half).max(1, initial=0) for half in np.split(merits, 2)])
    ranks = np.unique(best.round(9), return_inverse=True)[1].reshape(best.shape).astype(np.int16)
    par = _PAR | dict(zip(_PATTERNS, _PAR_BY_SCORING[rules.scoring], strict=True))
    made = sum(map(rules.bit, ("full_house", "large_straight", "yatzy")))
    unless_large = rules.bit("large_straight") * (rules.scoring == "american")
    small = rules.bit("small_straight")
    pars = np.rint([par[box] for box in rules.boxes] * dearness).astype(np.int64)
    return ranks, pars, made, unless_large, small


@inlined
def _best_keep(ranks: Integers, roll: int, free: int) -> int:
    """`ranks` [half of the boxes, its open ones, keep] order the keeps' best merits."""
    low, high, best = ranks[0, free & 255], ranks[1, free >> 8], -1
    for action in range(FIRST_SCORE):
        keep = ACTION_KEEP[roll, action]
        best = max(best, max(low[keep], high[keep]) * 32 + FIRST_SCORE - action)  # ties: the first
    return FIRST_SCORE - best % 32


@inlined
def _best_box(rules: RulesRecord, par: Integers, roll: int, card: tuple[int, int, int]) -> Any:
    """The legal box that most exceeds its par, and the set of those that gain anything."""
    filled, upper, armed = card
    face = ALIKE_FACE[roll]
    legal_boxes, joker = transition.placing(rules, face, filled)
    best, gaining = -(1 << 30), 0
    for box in range(rules.n_boxes):
        points, is_upper, is_legal = (
            rules.points[joker, roll, box],
            rules.is_upper[box],
            legal_boxes >> box & 1,
        )
        gain = transition.gain(rules, upper, armed, face, points, points * is_upper)
        above_par = (gain - par[box]) * (1 + (_UPPER_WEIGHT - 1) * is_upper)
        above_par += gain * (rules.yatzy_bit >> box & 1)  # a made Yatzy always goes there
        best = max(best, (above_par + (is_legal << 20)) * 16 + 15 - box)  # ties: the first
        gaining |= (is_legal & (gain > 0)) << box
    return 15 - best % 16, gaining


@kernel
def _choose(
    rule_set: RulesArray,
    ranks: Integers,
    par: Integers,
    made: int,
    unless_large: int,
    small: int,
    rows: Integers,
    actions: Integers,
) -> int:
    """Returns the first malformed row, or -1."""
    rules = rule_set[0]
    for i in range(len(actions)):
        row = rows[i]
        if is_malformed(rules, row):
            return i
        roll, (filled, upper, armed, _) = read_roll(row), read_card(rules, row[OWN:])
        box, gaining = _best_box(rules, par, roll, (filled, upper, armed))
        enough = made if unless_large & ~filled else made | small
        if row[ROLLS_LEFT] == 0 or gaining & enough or ALIKE_FACE[roll] > 0:
            actions[i] = FIRST_SCORE + box
        else:
            actions[i] = _best_keep(ranks, roll, rules.all_boxes & ~filled)
    return -1


class Heuristic:
    """It keeps the dice that are the best start on an open box (see `_merits`). It scores where
    the roll most exceeds what the box usually brings, and early only with a made pattern."""

    def __init__(self, rules: RulesLike = None) -> None:
        self.rules = Rules.named(rules)

    def act(self, rows: np.ndarray) -> np.ndarray:
        rules = self.rules
        rows = as_rows(rows, rules)
        actions = np.empty(len(rows), np.int64)
        refuse_row(rows, _choose(rules.record, *_tables(rules), rows, actions))
        return actions
