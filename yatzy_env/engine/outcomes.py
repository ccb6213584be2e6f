"""Every position that can follow a move, for a search."""

from typing import Any, NamedTuple

import numpy as np

from yatzy_env.compiled import kernel
from yatzy_env.engine.arguments import integers
from yatzy_env.engine.games import Games
from yatzy_env.engine.rows import load_rows
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.dice import N_DICE, N_ROLLS, ROLL_CHANCES, ROLL_DICE
from yatzy_env.rules.rows import as_rows, read_turns
from yatzy_env.rules.tables import Floats, Integers

_COUNTS = np.count_nonzero(ROLL_CHANCES, axis=1)  # [keep]: of the rolls that can follow


class Outcomes(NamedTuple):
    """Arrays with one entry for each position that can follow. A parent's are side by side."""

    parent: np.ndarray  # int64 [m]: which of the rows it follows
    rows: np.ndarray  # int64 [m, width]: as its own mover sees it
    chances: np.ndarray  # float64 [m]: they sum to 1 for each parent
    rewards: np.ndarray  # float64 [m]: the points that the parent's mover gained
    done: np.ndarray  # bool [m]: a finished game has one outcome


class Moved(NamedTuple):
    """Positions after their moves, before the dice fall."""

    rows: np.ndarray  # their dice mean nothing, unless the game is over
    keeps: np.ndarray  # each one's index in KEEPS
    rewards: np.ndarray
    done: np.ndarray


def moved(rows: Any, actions: Any, rules: Rules) -> Moved:
    """The engine plays the moves. A game that was over stays as it is."""
    rows = as_rows(rows, rules).copy()
    actions, own = integers(actions, (len(rows),), "actions"), read_turns(rows, rules)
    other, is_solo = read_turns(rows, rules, opponent=True), rows[:, -1] == OPEN
    seats = (
        np.bitwise_count(other.filled).astype(np.int64) - np.bitwise_count(own.filled)
    ) * ~is_solo
    if len(wrong := np.flatnonzero((seats < 0) | (seats > 1))):
        raise YatzyError(
            f"row {wrong[0]} is no position: the opponent must have as many boxes filled as the "
            "mover, or one more"
        )
    rewards, done = np.zeros(len(rows)), own.filled == rules.all_boxes
    for count, chosen in ((1, is_solo & ~done), (2, ~is_solo & ~done)):
        if len(which := np.flatnonzero(chosen)):
            games = Games(len(which), count, rules=rules)
            load_rows(rules.record, games.state, games.cards, games._all, rows[which], seats[which])
            rewards[which] = games.step(actions[which])
            rows[which], done[which] = games.rows(), games.done
    is_keep = (actions < FIRST_SCORE) & ~done
    return Moved(rows, ACTION_KEEP[own.roll, actions * is_keep] * is_keep, rewards, done)


@kernel
def _write_rolls(before: Moved, rows: Integers, chances: Floats) -> None:
    j = 0
    for i in range(len(before.rows)):
        for roll in range(1 if before.done[i] else N_ROLLS):
            chance = 1.0 if before.done[i] else ROLL_CHANCES[before.keeps[i], roll]
            if chance == 0:
                continue
            for column in range(rows.shape[1]):
                rows[j, column] = before.rows[i, column]
            for slot in range(0 if before.done[i] else N_DICE):
                rows[j, slot] = ROLL_DICE[roll, slot]
            chances[j] = chance
            j += 1


def outcomes(rows: Any, actions: Any, rules: RulesLike = None) -> Outcomes:
    """Every position that can follow each row's action, with its chance.

    A keep is followed by each roll of the other dice, and a box by each first roll of the next
    turn, which in a two-player game is the opponent's. An illegal action raises
    `IllegalActionError`.
    """
    before = moved(rows, actions, rules := Rules.named(rules))
    counts = np.where(before.done, 1, _COUNTS[before.keeps])
    parent = np.arange(len(counts)).repeat(counts)
    after, chances = np.empty((len(parent), rules.row_width), np.int64), np.empty(len(parent))
    _write_rolls(before, after, chances)
    return Outcomes(parent, after, chances, before.rewards[parent], before.done[parent])
