"""The observation of the `-v0` environments, and the kernels that write it with the mask.

It is fixed for the life of those ids; `docs/environments.md` specifies every column. Each block
is a row of a small table, so that a game is encoded in a few vector instructions.
"""

from typing import Any

import numpy as np

from yatzy_env import rules
from yatzy_env.actions import ALL_ACTIONS, masked_actions
from yatzy_env.blocks import ALL, put
from yatzy_env.compiled import kernel
from yatzy_env.dice import FIRST_ROLL, KEEP_COUNTS, N_DICE, N_FACES, N_ROLLS, REROLLS, ROLL_DICE
from yatzy_env.engine import ILLEGAL, OWN_DICE, deal_one, keeps_first, play, viewer
from yatzy_env.rows import put_mask
from yatzy_env.rules import ALIKE_FACE, LEGAL_BOXES, N_BOXES, N_UPPER, UPPER_BOXES, UPPER_GOAL

# A card's block.
OPEN_BOXES, UPPER, PACE, BONUS, ARMED, ROUND, TOTAL = 0, *range(N_BOXES, N_BOXES + 6)
CARD_FEATURES = TOTAL + 1
# The blocks of an observation.
OWN_CARD = 0
BOX_POINTS = OWN_CARD + CARD_FEATURES
DICE = BOX_POINTS + N_BOXES
DICE_FEATURES = N_DICE * N_FACES + N_FACES + 1 + REROLLS + 1
SOLO_FEATURES = DICE + DICE_FEATURES
OTHER_CARD = SOLO_FEATURES
LEAD = OTHER_CARD + CARD_FEATURES
SEAT = LEAD + 1
DUEL_FEATURES = SEAT + 1

PER_TOTAL = np.float32(1 / 256)
PER_LEAD = np.float32(1 / 64)
PER_ROUND = np.float32(1 / N_BOXES)
PER_UPPER = np.float32(1 / UPPER_GOAL)
PER_PACE = np.float32(1 / 16)

#: [filled upper boxes]: their total with three of each face.
PAR = np.array(
    [sum(3 * (box + 1) for box in range(N_UPPER) if filled >> box & 1) for filled in range(64)]
)
#: [joker * 252 + roll, box]
POINTS_BLOCK = (rules.POINTS.reshape(-1, N_BOXES) / rules.YATZY_POINTS).astype(np.float32)
#: [rolls left * 252 + roll, column]
DICE_BLOCK = np.array(
    [
        [
            *np.eye(N_FACES)[ROLL_DICE[roll] - 1].ravel(),
            *KEEP_COUNTS[FIRST_ROLL + roll] / N_DICE,
            ALIKE_FACE[roll] > 0,
            *np.eye(REROLLS + 1)[rolls_left],
        ]
        for rolls_left in range(REROLLS + 1)
        for roll in range(N_ROLLS)
    ],
    np.float32,
)
_ONES = np.ones((1, N_BOXES), np.float32)
_put: Any = put


def bounds(seats: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value of each column."""
    low, high = np.zeros(DUEL_FEATURES, np.float32), np.ones(DUEL_FEATURES, np.float32)
    for card in (OWN_CARD, OTHER_CARD):
        low[card + PACE], high[card + PACE] = -UPPER_GOAL * PER_PACE, UPPER_GOAL * PER_PACE
        high[card + TOTAL] = rules.MAX_TOTAL * PER_TOTAL
    low[LEAD], high[LEAD] = -rules.MAX_TOTAL * PER_LEAD, rules.MAX_TOTAL * PER_LEAD
    width = SOLO_FEATURES if seats == 1 else DUEL_FEATURES
    return low[:width], high[:width]


@kernel
def _write_card(out: np.ndarray, j: int, start: int, card: Any) -> None:
    upper = np.int64(card.upper)
    _put(out, j, start + OPEN_BOXES, _ONES, 0, N_BOXES, ~np.int64(card.filled))
    out[j, start + UPPER] = np.float32(upper) * PER_UPPER
    out[j, start + PACE] = np.float32(upper - PAR[card.filled & UPPER_BOXES]) * PER_PACE
    out[j, start + BONUS] = upper >= UPPER_GOAL
    out[j, start + ARMED] = card.armed
    out[j, start + ROUND] = np.float32(card.round) * PER_ROUND
    out[j, start + TOTAL] = np.float32(card.total) * PER_TOTAL


@kernel
def _write_observation(out: np.ndarray, j: int, game: Any, cards: Any, i: int, seat: int) -> None:
    card = cards[i, seat]
    face = ALIKE_FACE[game.roll]
    points = rules.is_joker(face, card.filled) * N_ROLLS + game.roll
    _write_card(out, j, OWN_CARD, card)
    _put(out, j, BOX_POINTS, POINTS_BLOCK, points, N_BOXES, LEGAL_BOXES[face, card.filled])
    _put(out, j, DICE, DICE_BLOCK, game.rolls_left * N_ROLLS + game.roll, DICE_FEATURES, ALL)
    if cards.shape[1] == 2:
        other = cards[i, 1 - seat]
        _write_card(out, j, OTHER_CARD, other)
        out[j, LEAD] = np.float32(card.total - other.total) * PER_LEAD
        out[j, SEAT] = seat


@kernel
def _write_mask(masks: np.ndarray, j: int, game: Any, card: Any) -> None:
    actions = masked_actions(game.roll, game.rolls_left, card.filled)
    put_mask(masks, j, actions | ALL_ACTIONS * game.done)


@kernel
def write_observations(games: Any, cards: Any, which: Any, seats: Any, out: np.ndarray) -> None:
    for j in range(len(which)):
        game = games[which[j]]
        _write_observation(out, j, game, cards, which[j], viewer(game, seats, j))


@kernel
def write_masks(games: Any, cards: Any, which: Any, masks: np.ndarray) -> None:
    for j in range(len(which)):
        game = games[which[j]]
        _write_mask(masks, j, game, cards[which[j], game.seat])


@kernel
def play_and_observe(games: Any, cards: Any, action: int, out: Any, masks: Any) -> tuple[int, bool]:
    """A whole step of one solo game in one call. Returns `play`'s result, and whether it ended."""
    gain = play(games, cards, 0, action, OWN_DICE)
    _write_observation(out, 0, games[0], cards, 0, 0)
    _write_mask(masks, 0, games[0], cards[0, 0])
    return gain, games[0].done


@kernel
def advance_and_observe(
    games: Any, cards: Any, actions: Any, gains: Any, done: Any, out: Any, masks: Any, order: Any,
    seed: np.uint64, stride: int, start: Any,
) -> bool:  # fmt: skip
    """A whole step of many solo games in one call. Returns whether all actions were legal.

    A finished game gives way to the one `stride` numbers on. `order` is scratch.
    """
    if cards.shape[1] != 1:  # this also lets the compiler drop all that serves a second seat
        raise ValueError("only solo games step and observe in one call")
    all_legal = True
    keeps_first(actions, order)
    for i in order:
        game, gain = games[i], 0
        if game.done:
            deal_one(games, cards, i, seed, game.number + stride, start)
        else:
            gain = play(games, cards, i, actions[i], OWN_DICE)
        gains[i] = gain
        all_legal &= gain != ILLEGAL
    for i in range(len(games)):
        done[i] = games[i].done
        _write_mask(masks, i, games[i], cards[i, 0])
        _write_observation(out, i, games[i], cards, i, 0)
    return all_legal
