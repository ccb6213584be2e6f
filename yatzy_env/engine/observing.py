"""The environments' observation, straight from rows."""

from typing import Any

import numpy as np

from yatzy_env.compiled import kernel
from yatzy_env.engine import features
from yatzy_env.engine.records import CARD, GAME, Bytes, CardArray, GameArray
from yatzy_env.engine.rows import load_card
from yatzy_env.errors import one_of
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.rows import as_rows, is_malformed, read_roll, refuse_row
from yatzy_env.rules.rule_set import OWN, ROLLS_LEFT
from yatzy_env.rules.tables import Floats, Integers, RulesArray

_NO_MASKS = np.empty((0, 0), np.int8)


@kernel
def _observe(
    rule_set: RulesArray,
    scaling: features.ScalesArray,
    games: GameArray,
    cards: CardArray,
    rows: Integers,
    out: Floats,
    no_masks: Bytes,
) -> int:
    """`games` [1] and `cards` [seats] are scratch. Returns the first malformed row, or -1."""
    rules, game = rule_set[0], games[0]
    for i in range(len(rows)):
        row, seat = rows[i], 0
        if is_malformed(rules, row):
            return i
        game.roll, game.rolls_left = read_roll(row), row[ROLLS_LEFT]
        load_card(rules, cards[0], row[OWN:])
        if len(cards) == 2:
            load_card(rules, cards[1], row[OWN if row[-1] == OPEN else OWN + rules.n_boxes + 1 :])
            seat = int(cards[1].round > cards[0].round)
        features.write_view(rules, scaling[0], game, cards, np.uint8(0), out, no_masks, i)
        if seat:
            out[i, -1] = seat
    return -1


def observations(rows: Any, seats: int = 1, rules: RulesLike = None) -> np.ndarray:
    """float32 [n, features]: what the environment with so many seats shows in these rows.

    With one seat any opponent is ignored. With two, a solo player meets their own card.
    """
    one_of("seats", seats, (1, 2))
    rules = Rules.named(rules)
    rows = as_rows(rows, rules)
    out = np.empty((len(rows), features.width(seats, rules)), np.float32)
    scratch = np.zeros(1, GAME), np.zeros(seats, CARD)
    refuse_row(rows, _observe(rules.record, features.scales(rules), *scratch, rows, out, _NO_MASKS))
    return out
