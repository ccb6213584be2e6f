"""The kernels that turn the engine's records into rows, and back."""

import functools

import numpy as np

from yatzy_env.compiled import inlined, kernel, spliced
from yatzy_env.engine.records import CARD, Card, CardArray, Game, GameArray, set_state
from yatzy_env.rules import Rules
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.dice import N_DICE, ROLL_DICE
from yatzy_env.rules.rows import read_card, read_roll
from yatzy_env.rules.rule_set import OWN, ROLLS_LEFT
from yatzy_env.rules.tables import Index, Integers, RulesArray, RulesRecord

_BITS = np.bitwise_count(np.arange(256))  # that are set in each byte


@inlined
def load_figures(rules: RulesRecord, card: Card, columns: Integers) -> None:
    """All that an observation shows of a card."""
    filled, upper, armed, card.total = read_card(rules, columns)
    set_state(rules, card, filled, upper, armed)
    card.round = _BITS[np.uint8(filled)] + _BITS[np.uint8(filled >> 8)]


@inlined
def load_card(rules: RulesRecord, card: Card, columns: Integers) -> None:
    load_figures(rules, card, columns)
    for column in range(rules.n_boxes + 1):
        card.columns[column] = columns[column]


@functools.lru_cache(maxsize=64)
def one_card(rules: Rules, *columns: int) -> CardArray:
    """CARD [1], which callers share. It is too little work to compile a kernel for."""
    cards = np.zeros(1, CARD)
    load_card(rules, cards.view(np.recarray)[0], np.array(columns))
    return cards


@kernel
def load_cards(rule_set: RulesArray, cards: CardArray, columns: Integers) -> None:
    """Fill `cards` [m] from their `columns` [m, boxes + 1]."""
    rules = rule_set[0]
    for i in range(len(cards)):
        load_card(rules, cards[i], columns[i])


@kernel
def load_rows(
    rule_set: RulesArray,
    games: GameArray,
    cards: CardArray,
    which: Integers,
    rows: Integers,
    seats: Integers,
) -> None:
    rules = rule_set[0]
    for j, i in enumerate(which):
        game = games[i]
        game.roll, game.rolls_left = read_roll(rows[j]), rows[j, ROLLS_LEFT]
        game.seat, game.done, game.forfeited = seats[j], False, False
        load_card(rules, cards[i, game.seat], rows[j, OWN:])
        game.turn = 2 * cards[i, game.seat].round + game.seat
        if cards.shape[1] == 2:
            load_card(rules, cards[i, 1 - game.seat], rows[j, OWN + rules.n_boxes + 1 :])


@inlined
def viewer(game: Game, seats: Integers, j: Index) -> np.uint8:
    """The seat that looks at the j-th game: `seats[j]`, or the mover if `seats` is empty."""
    return np.uint8(seats[j]) if len(seats) else game.seat


@inlined
def _write_card(rules: RulesRecord, row: Integers, start: int, card: Card) -> None:
    for column in range(rules.n_boxes + 1):
        row[np.uint64(start + column)] = card.columns[np.uint64(column)]


@spliced
def write_row(rules: RulesRecord, game: Game, cards: CardArray, seat: Index, row: Integers) -> None:
    for slot in range(N_DICE):
        row[slot] = ROLL_DICE[game.roll, slot]
    row[ROLLS_LEFT] = game.rolls_left
    _write_card(rules, row, OWN, cards[seat])
    opponent = OWN + rules.n_boxes + 1
    if len(cards) == 2:
        _write_card(rules, row, opponent, cards[seat ^ 1])
    else:
        for column in range(opponent, len(row)):
            row[np.uint8(column)] = OPEN


@kernel
def write_rows(
    rule_set: RulesArray,
    games: GameArray,
    cards: CardArray,
    which: Integers,
    seats: Integers,
    rows: Integers,
) -> None:
    rules = rule_set[0]
    for j, i in enumerate(which):
        write_row(rules, games[i], cards[i], viewer(games[i], seats, j), rows[j])
