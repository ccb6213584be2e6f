"""The environments' observation, straight from rows."""

from typing import Any

import numpy as np

from yatzy_env.compiled import kernel
from yatzy_env.engine import views
from yatzy_env.engine.features import ScalesArray
from yatzy_env.engine.records import CARD, GAME, Bytes, CardArray, GameArray
from yatzy_env.engine.rows import load_figures
from yatzy_env.engine.simd import prefetch
from yatzy_env.errors import one_of
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.rows import as_rows, is_malformed, read_roll, refuse_row
from yatzy_env.rules.rule_set import OWN, ROLLS_LEFT
from yatzy_env.rules.tables import Floats, Integers, RulesArray

_NO_MASKS = np.empty((0, 0), np.int8)
_AT_ONCE = 32  # rows: a card that was just written field by field is slow to read as a vector
_LINE = 16  # floats in a cache line


@kernel
def _observe(
    rule_set: RulesArray,
    scaling: ScalesArray,
    games: GameArray,
    cards: CardArray,
    rows: Integers,
    out: Floats,
    no_masks: Bytes,
) -> int:
    """`games` and `cards` are scratch for a few rows. Returns the first malformed row, or -1."""
    rules, scale, seats = rule_set[0], scaling[0], cards.shape[1]
    for first in range(0, len(rows), len(games)):
        count = min(len(games), len(rows) - first)
        for j in range(count):
            row = rows[np.uint64(first + j)]
            if is_malformed(rules, row):
                return first + j
            games[j].roll, games[j].rolls_left = read_roll(row), row[ROLLS_LEFT]
            load_figures(rules, cards[j, 0], row[OWN:])
            if seats == 2:
                other = OWN if row[-1] == OPEN else OWN + rules.n_boxes + 1
                load_figures(rules, cards[j, 1], row[other:])
            for line in range(6):
                prefetch(out, (first + j) * out.shape[1] + line * _LINE)
        for j in range(count):
            i = np.uint64(first + j)
            views.write_view(rules, scale, games[j], cards[j], np.uint8(0), out, no_masks, i)
            if seats == 2 and not scale.is_raw:  # the features end with the seat
                out[i, -1] = cards[j, 1].round > cards[j, 0].round
    return -1


def observations(
    rows: Any, seats: int = 1, rules: RulesLike = None, observation: str = "features"
) -> np.ndarray:
    """float32 [n, features]: the observations that an environment shows in these rows.

    With `seats=1`, any opponent is ignored. With `seats=2`, a solo row gets a copy of its own card
    as the opponent's. `observation` is "features" or "raw".
    """
    one_of("seats", seats, (1, 2))
    rules = Rules.named(rules)
    rows = as_rows(rows, rules)
    out = np.empty((len(rows), views.layout(observation).width(seats, rules)), np.float32)
    scratch = np.zeros(_AT_ONCE, GAME), np.zeros((_AT_ONCE, seats), CARD)
    scales = views.scales(rules, observation)
    refuse_row(rows, _observe(rules.record, scales, *scratch, rows, out, _NO_MASKS))
    return out
