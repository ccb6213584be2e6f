"""The agents that need no training: `greedy`, `heuristic` and `optimal`."""

import numpy as np

from yatzy_agents.exact.solver import solution
from yatzy_env import rules
from yatzy_env.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.dice import FIRST_ROLL, KEEP_COUNTS, KEEPS, N_DICE
from yatzy_env.rows import Turns, action_masks, read_turns
from yatzy_env.rules import N_BOXES, N_UPPER

_IS_UPPER = np.arange(N_BOXES) < N_UPPER


def _box_gains(turns: Turns) -> np.ndarray:
    """[n, 13], whether or not the box is legal."""
    joker = rules.is_joker.py_func(rules.ALIKE_FACE[turns.roll], turns.filled)
    points = rules.POINTS[joker, turns.roll].astype(np.int64)
    card = (part[:, None] for part in (joker, turns.upper, turns.armed))
    return rules.gain.py_func(points, points * _IS_UPPER, *card)


def _best(rows: np.ndarray, keeps: np.ndarray | float, boxes: np.ndarray) -> np.ndarray:
    worth = np.hstack([np.broadcast_to(keeps, (len(boxes), FIRST_SCORE)), boxes])
    return np.where(action_masks(rows), worth, -np.inf).argmax(1)


class Greedy:
    """Scores the first roll in the box that gains most."""

    def act(self, rows: np.ndarray) -> np.ndarray:
        return _best(rows, -1, _box_gains(read_turns(rows)))


#: What each box usually brings. The upper ones are three of the face, the pace for the bonus.
_PAR = np.array([3, 6, 9, 12, 15, 18, 17, 9, 15, 22, 20, 9, 25])
#: Upper points count double, since they also earn the bonus; ones and twos are cheap to waste.
_UPPER_WEIGHT = 2.0


def _keep_merits() -> np.ndarray:
    """[keep, box]: how good a start some dice are on each box. A person's rules of thumb."""
    merits = np.zeros((FIRST_ROLL, N_BOXES))
    for keep, counts in enumerate(KEEP_COUNTS[:FIRST_ROLL]):
        faces = [face + 1 for face in np.flatnonzero(counts)]
        size, merit = counts.sum(), merits[keep]
        if len(faces) == 1:  # 1. Collect one face: the more and the higher, the better.
            (face,) = faces
            merit[face - 1] = 4 * size + face * (size - 1) / 3 + face / 10
            merit[[rules.THREE_ALIKE, rules.FOUR_ALIKE]] = 2.5 * size + face * (size + 1) / 5
            merit[rules.YATZY] = size * size + face / 10
            merit[rules.FULL_HOUSE] = 2 * size * (size < 4)
        elif size == len(faces):  # 2. Go for a straight with faces in a run, best if open-ended.
            span, open_ended = faces[-1] - faces[0] + 1 if faces else 0, not {1, 6} & set(faces)
            merit[rules.SMALL_STRAIGHT] = (span <= 4) * ([0, 0, 3, 8, 14][size] + open_ended)
            merit[rules.LARGE_STRAIGHT] = (span <= 5) * (
                [0, 0, 2, 5, 10][size] + open_ended * size / 2
            )
        elif sorted(counts)[-2:] == [2, 2]:  # 3. Go for a full house with two pairs.
            merit[rules.FULL_HOUSE] = 10
        merit[rules.CHANCE] = 1 + (sum(KEEPS[keep]) - 4 * size) / N_DICE
    return merits


class Heuristic:
    """A few rules with no search.

    It keeps the dice that are the best start on an open box (see `_keep_merits`). It scores where
    the roll most exceeds what the box usually brings, and early only with a made pattern.
    """

    _merits = _keep_merits()
    _made_patterns = (rules.FULL_HOUSE, rules.LARGE_STRAIGHT, rules.YATZY)

    def act(self, rows: np.ndarray) -> np.ndarray:
        turns, legal = read_turns(rows), action_masks(rows)[:, FIRST_SCORE:]
        is_open = ~turns.filled[:, None] >> np.arange(N_BOXES) & 1
        keeps = np.zeros((len(legal), FIRST_ROLL))
        for box in range(N_BOXES):
            np.maximum(keeps, is_open[:, box, None] * self._merits[:, box], out=keeps)
        keeps = np.take_along_axis(keeps, ACTION_KEEP[turns.roll].astype(np.int64), 1)
        gains = _box_gains(turns)
        above_par = (gains - _PAR) * np.where(_IS_UPPER, _UPPER_WEIGHT, 1)
        above_par[:, rules.YATZY] += gains[:, rules.YATZY]  # a made Yatzy always goes there
        made = legal & (gains > 0)
        stop = made[:, self._made_patterns].any(1) | (rules.ALIKE_FACE[turns.roll] > 0)
        stop |= made[:, rules.SMALL_STRAIGHT] & (is_open[:, rules.LARGE_STRAIGHT] == 0)
        return _best(rows, np.where(stop[:, None], -1000, keeps + 1000), above_par)


class Optimal:
    """Plays for the highest expected total, from the solver. It ignores the other card."""

    def act(self, rows: np.ndarray) -> np.ndarray:
        return solution().action_values(rows).argmax(1)
