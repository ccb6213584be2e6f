"""The habits by which a robot errs below its full strength, as people do.

A habit looks at the open boxes. Each may lure it toward one move or hold it back, and the
strongest lure wins. No habit scores zero with a roll left, splits three alike, or keeps a die
beside them. `players.strengths` says how often a robot yields.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from yatzy_env import Move, Rules, action_masks
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.dice import ALIKE_FACE, N_DICE, N_FACES, N_ROLLS, ROLLS
from yatzy_env.rules.rows import BEFORE_ROLL, read_turns

#: A weaker robot always scores these when it has made them, unless another box is worth more.
PRIZED = ("large_straight", "yatzy")
#: A lure is stored as `strength * CODES + action + 1`, so that the greatest number is the winner.
CODES = 64
_LONG_SHOTS = ("yatzy", "large_straight", "small_straight")  # the dearest first
_PATTERNS = ("full_house", *_LONG_SHOTS)
_POOR_SUM = 18

#: How strong it is, and to which move.
Lure = tuple[int, Move | None]
_NO_LURE: Lure = (0, None)
_HOLD_BACK: Lure = (255, None)


class Offer(NamedTuple):
    """One open box, as a player sees it."""

    dice: tuple[int, ...]
    rolls_left: int
    box: str
    points: int
    face: int  # of an upper box, or else 0

    @property
    def most_alike(self) -> int:
        return max(map(self.dice.count, self.dice))

    @property
    def is_pattern(self) -> bool:
        return self.points > 0 and self.box in _PATTERNS

    @property
    def is_odd_face(self) -> bool:
        """Whether it is an upper box for a die or two beside three or more alike."""
        return self.face > 0 and self.dice.count(self.face) < 3 <= self.most_alike

    def scored(self, strength: int) -> Lure:
        return strength, Move(score=self.box)


def _takes_points_now(offer: Offer) -> Lure:
    """Scores the most points on offer, with or without a roll left."""
    if not offer.points or offer.box == "chance" or (offer.rolls_left and offer.is_odd_face):
        return _NO_LURE
    return offer.scored(offer.points)


def _forgets_the_bonus(offer: Offer) -> Lure:
    """Ends a turn with one or two dice in an upper box, or with three alike in a lower one."""
    if offer.rolls_left or not offer.points:
        return _NO_LURE
    if offer.is_pattern:
        return _HOLD_BACK
    if offer.points < 3 * offer.face or offer.box.endswith("of_a_kind"):
        return offer.scored(offer.points)
    return (offer.points, None) if offer.face else _NO_LURE


def _spends_chance(offer: Offer) -> Lure:
    """Gives up on a poor roll, and puts it in chance."""
    is_poor = offer.most_alike < 3 and sum(offer.dice) < _POOR_SUM
    if offer.box == "chance" and offer.rolls_left and is_poor:
        return offer.scored(1)
    return _HOLD_BACK if offer.is_pattern else _NO_LURE


def _chases_straights(offer: Offer) -> Lure:
    """Keeps three or four faces of a run."""
    if not offer.rolls_left or not offer.box.endswith("straight") or offer.most_alike > 2:
        return _NO_LURE
    length = 4 if offer.box == "small_straight" else 5
    runs = (range(low, low + length) for low in (2, 3, 1) if low + length <= N_FACES + 1)
    keep = max((tuple(face for face in run if face in offer.dice) for run in runs), key=len)
    if offer.points or len(keep) == length:
        return 1, None
    looks_like_a_run = len(keep) > 3 or (len(keep) == 3 and keep[-1] - keep[0] < 4)
    return (length, Move(keep=keep)) if looks_like_a_run else _NO_LURE


def _chases_yatzys(offer: Offer) -> Lure:
    """Keeps all of the commonest face, whatever else the card needs."""
    if offer.box != "yatzy" or not offer.rolls_left or offer.most_alike == N_DICE:
        return _NO_LURE
    face = max(die for die in offer.dice if offer.dice.count(die) == offer.most_alike)
    return 1, Move(keep=(face,) * offer.most_alike)


def _saves_long_shots(offer: Offer) -> Lure:
    """Where nothing scores, gives up any box before a straight or the Yatzy."""
    if offer.rolls_left or offer.points:
        return _HOLD_BACK
    is_long_shot = offer.box in _LONG_SHOTS
    return offer.scored(1 + (_LONG_SHOTS.index(offer.box) if is_long_shot else len(_LONG_SHOTS)))


def _plays_as_on_a_first_day(offer: Offer) -> Lure:
    """Scores the commonest face that the upper section still takes, at once. If it takes none,
    it takes a lower box, or else starts afresh. It overlooks a full house."""
    if offer.is_pattern and offer.box != "full_house":
        return _HOLD_BACK
    if offer.face and offer.points and not offer.is_odd_face:
        return offer.scored(N_FACES * (offer.dice.count(offer.face) + 1) - offer.face + 3)
    if offer.points and not offer.face:
        return offer.scored(2 if offer.box == "chance" else 3)
    return (1, Move(keep=())) if offer.rolls_left and offer.most_alike < 4 else _NO_LURE


HABITS = (
    _takes_points_now,
    _forgets_the_bonus,
    _spends_chance,
    _chases_straights,
    _chases_yatzys,
    _saves_long_shots,
    _plays_as_on_a_first_day,
)


@functools.lru_cache(maxsize=8)
def lure_table(rules: Rules) -> np.ndarray:
    """int16 [rolls left * roll, habit * box]"""
    table = np.zeros((BEFORE_ROLL + 1, len(ROLLS), len(HABITS), rules.n_boxes), np.int16)
    faces = [*rules.upper_faces, *[0] * rules.n_boxes]
    for left, roll, box in np.ndindex(BEFORE_ROLL, len(ROLLS), rules.n_boxes):
        points = int(rules.points[0, roll, box])
        offer = Offer(ROLLS[roll], left, rules.boxes[box], points, faces[box])
        for place, habit in enumerate(HABITS):
            strength, move = habit(offer)
            action = -1 if move is None else move.to_action(offer.dice, rules)
            table[left, roll, place, box] = strength * CODES + action + 1
    return table.reshape(-1, len(HABITS) * rules.n_boxes)


@functools.lru_cache(maxsize=8)
def prized_table(rules: Rules) -> np.ndarray:
    """bool [roll, box]: whether the roll makes that box, and it is a prized one."""
    points = rules.points[0]
    return (points == points.max(1, keepdims=True).clip(1)) & np.isin(rules.boxes, PRIZED)


class Habits(NamedTuple):
    """Those of one robot: a `lure_table` and a `prized_table`."""

    lures: np.ndarray
    prized: np.ndarray
    rules: Rules

    def choices(self, rows: np.ndarray, solo: np.ndarray) -> tuple[Any, Any, Any]:
        """The `tempted`, `best` and `loss` of `strengths.chances_on_rungs`, from a policy's solo
        preferences [n, actions]. `graphs.ladder.Rungs` is the same in a graph."""
        rules, now = self.rules, read_turns(rows, self.rules)
        allowed = action_masks(rows, rules)
        prizes = (self.prized[now.roll] > 0) & allowed[:, FIRST_SCORE:]
        is_bound = prizes.any(1)
        allowed[is_bound, :FIRST_SCORE], allowed[is_bound, FIRST_SCORE:] = False, prizes[is_bound]
        worth = np.where(allowed, solo, -np.inf)
        loss = np.where(allowed, worth.max(1, keepdims=True) - worth, 0)
        is_free = ~is_bound & (ALIKE_FACE[now.roll] == 0)
        lures = self.lures[now.rolls_left * N_ROLLS + now.roll].reshape(
            len(rows), -1, rules.n_boxes
        )
        moves = (lures * (allowed[:, FIRST_SCORE:] & is_free[:, None])[:, None]).max(2) % CODES - 1
        one_hot = np.eye(rules.n_actions + 1, rules.n_actions, dtype=np.float32)  # -1 is no move
        tempted, best = (one_hot.take(each, 0) for each in (moves, worth.argmax(1)))
        return tempted, best, loss.astype(np.float32)
