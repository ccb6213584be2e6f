"""The kernels that deal and advance games. `Games` is their safe face.

`games` is a GAME array [n] and `cards` a CARD array [n, seats]. A kernel works on the games
that `which` lists, and its other arrays have one entry for each of those.
"""

from typing import Any

import numpy as np

from yatzy_env import rules
from yatzy_env.actions import ACTION_KEEP, FIRST_SCORE, is_accepted
from yatzy_env.compiled import kernel
from yatzy_env.dice import N_DICE, REROLLS, ROLL_DICE, draw, game_key, mix, roll_after
from yatzy_env.rows import BONUSES, CARD_WIDTH, OPPONENT, OWN, ROLLS_LEFT, read_card, read_roll
from yatzy_env.rules import ALIKE_FACE, N_BOXES, N_UPPER, OPEN, POINTS, UPPER_GOAL

GAME = np.dtype(
    [
        ("key", np.uint64),  # decides all the game's dice
        ("number", np.int64),
        ("roll", np.uint8),
        ("rolls_left", np.uint8),
        ("seat", np.uint8),  # whose move it is
        ("done", np.bool_),
        ("forfeited", np.bool_),  # ended by an illegal action of `seat`
    ],
    align=True,
)
CARD = np.dtype(
    [
        ("total", np.int16),
        ("filled", np.uint16),
        ("upper", np.uint8),  # capped at 63
        ("armed", np.uint8),  # 1 when the Yatzy box holds 50
        ("round", np.uint8),  # how many boxes are filled
        ("bonuses", np.uint8),
        ("points", np.int8, N_BOXES),
    ],
    align=True,
)
ILLEGAL = -1  # in place of a gain
OWN_DICE = np.uint64(2**64 - 1)  # in place of a draw
_KEEP_NOTHING = 0
_SEAT_COUNTER = 1000  # past the counters of the dice


@kernel
def _score(card: Any, roll: int, box: int) -> int:
    joker = rules.is_joker(ALIKE_FACE[roll], card.filled)
    points = POINTS[np.uint8(joker), roll, box]
    upper_points = points * (box < N_UPPER)
    gain = rules.gain(points, upper_points, joker, card.upper, card.armed)
    card.total += gain
    card.bonuses += joker * card.armed
    card.upper = min(card.upper + upper_points, UPPER_GOAL)
    card.armed |= (box == rules.YATZY) & (points > 0)
    card.filled |= 1 << box
    card.round += 1
    card.points[box] = points
    return gain


@kernel
def _roll(game: Any, card: Any, keep: int, rolls_left: int, given: np.uint64) -> None:
    own = draw(game.key, game.seat, card.round, rolls_left)
    game.roll, game.rolls_left = roll_after(keep, own if given == OWN_DICE else given), rolls_left


@kernel
def play(games: Any, cards: Any, i: int, action: int, given: np.uint64) -> int:
    """Play one action in game i. Returns the mover's gain, or ILLEGAL with nothing changed."""
    game = games[i]
    card = cards[i, game.seat]
    if game.done:
        return 0
    if not is_accepted(action, game.roll, game.rolls_left, card.filled):
        return ILLEGAL
    if action < FIRST_SCORE:
        _roll(game, card, ACTION_KEEP[game.roll, action], game.rolls_left - 1, given)
        return 0
    gain = _score(card, game.roll, action - FIRST_SCORE)
    if cards.shape[1] == 2:
        game.seat ^= 1
        card = cards[i, game.seat]
    if card.round == N_BOXES:
        game.done, game.rolls_left = True, 0
    else:
        _roll(game, card, _KEEP_NOTHING, REROLLS, given)
    return gain


@kernel
def keeps_first(actions: Any, order: Any) -> None:
    """List the indices of the keeps, and then those of the scores. In this order the processor
    foresees the branch between the two, which otherwise costs a third of a step."""
    front, back = 0, len(actions) - 1
    for j in range(len(actions)):
        order[np.uint32(front)] = order[np.uint32(back)] = j
        scores = actions[j] >= FIRST_SCORE
        front, back = front + 1 - scores, back - scores


@kernel
def step(
    games: Any, cards: Any, which: Any, actions: Any, draws: Any, gains: Any, order: Any
) -> None:
    """`play` in many games. Empty `draws` mean the games' own dice. `order` is scratch."""
    keeps_first(actions, order)
    for j in order:
        gains[j] = play(games, cards, which[j], actions[j], draws[j] if len(draws) else OWN_DICE)


@kernel
def first_illegal(games: Any, cards: Any, which: Any, actions: Any) -> int:
    for j in range(len(which)):
        game = games[which[j]]
        filled = cards[which[j], game.seat].filled
        if not game.done and not is_accepted(actions[j], game.roll, game.rolls_left, filled):
            return j
    return -1


@kernel
def deal_one(games: Any, cards: Any, i: int, seed: np.uint64, number: int, start: Any) -> None:
    """Begin a seed's game with `start[0]` as every card, and make its first roll."""
    for seat in range(cards.shape[1]):
        cards[i, seat] = start[0]
    game = games[i]
    game.number, game.key = number, game_key(seed, number)
    game.seat, game.done, game.forfeited = 0, False, False
    _roll(game, cards[i, 0], _KEEP_NOTHING, REROLLS, OWN_DICE)


@kernel
def deal(games: Any, cards: Any, which: Any, seed: np.uint64, numbers: Any, start: Any) -> None:
    for j in range(len(which)):
        deal_one(games, cards, which[j], seed, numbers[j], start)


@kernel
def reseed(games: Any, seed: np.uint64) -> None:
    for i in range(len(games)):
        games[i].key = game_key(seed, games[i].number)


@kernel
def draw_seats(games: Any, which: Any, seats: Any) -> None:
    """A fair coin for each game, independent of its dice."""
    for j in range(len(which)):
        seats[j] = mix(games[which[j]].key, _SEAT_COUNTER) >> np.uint64(63)


@kernel
def load_card(card: Any, row: np.ndarray, start: int) -> None:
    card.filled, card.upper, card.armed, card.total = read_card(row, start)
    card.bonuses = row[start + BONUSES]
    card.round = 0
    for box in range(N_BOXES):
        card.points[box] = row[start + box]
        card.round += row[start + box] != OPEN


@kernel
def load_rows(games: Any, cards: Any, which: Any, rows: np.ndarray, seats: Any) -> None:
    for j, i in enumerate(which):
        game = games[i]
        game.roll, game.rolls_left = read_roll(rows[j]), rows[j, ROLLS_LEFT]
        game.seat, game.done, game.forfeited = seats[j], False, False
        load_card(cards[i, game.seat], rows[j], OWN)
        if cards.shape[1] == 2:
            load_card(cards[i, 1 - game.seat], rows[j], OPPONENT)


@kernel
def viewer(game: Any, seats: Any, j: int) -> int:
    """The seat that looks at the j-th game: `seats[j]`, or the mover if `seats` is empty."""
    return seats[j] if len(seats) else game.seat


@kernel
def _write_card(row: np.ndarray, start: int, card: Any) -> None:
    for box in range(N_BOXES):
        row[start + box] = card.points[box]
    row[start + BONUSES] = card.bonuses


@kernel
def write_rows(games: Any, cards: Any, which: Any, seats: Any, rows: np.ndarray) -> None:
    for j, i in enumerate(which):
        game, row = games[i], rows[j]
        seat = viewer(game, seats, j)
        for slot in range(N_DICE):
            row[slot] = ROLL_DICE[game.roll, slot]
        row[ROLLS_LEFT] = game.rolls_left
        _write_card(row, OWN, cards[i, seat])
        if cards.shape[1] == 2:
            _write_card(row, OPPONENT, cards[i, 1 - seat])
        else:
            for column in range(CARD_WIDTH):
                row[OPPONENT + column] = OPEN
