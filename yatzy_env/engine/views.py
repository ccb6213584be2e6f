"""The observations that are vectors of floats, by name, and the kernel that writes either."""

import functools
from types import ModuleType

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine import features, raw
from yatzy_env.engine.buffers import aligned_bytes
from yatzy_env.engine.features import ScalesArray, ScalesRecord
from yatzy_env.engine.records import Bytes, CardArray, Game, GameArray
from yatzy_env.engine.rows import viewer
from yatzy_env.engine.simd import prefetch
from yatzy_env.errors import one_of
from yatzy_env.rules import Rules
from yatzy_env.rules.tables import Floats, Index, Integers, RulesArray, RulesRecord

#: Each has `width`, `bounds`, and a `DICE_BLOCK` that ends its solo form and begins with the
#: five dice, one-hot. Each begins with the open boxes.
LAYOUTS = {"features": features, "raw": raw}
_SCALES = np.dtype([*features.SCALES, *raw.SCALES, ("is_raw", np.bool_)], align=True)
_AHEAD, _LINE = 8, 16  # rows to fetch before they are written; floats in a cache line


def layout(observation: str) -> ModuleType:
    one_of("observation", observation, tuple(LAYOUTS))
    return LAYOUTS[observation]


@functools.lru_cache(maxsize=64)
def scales(rules: Rules, observation: str) -> ScalesArray:
    """An observation's tables, side by side. They also tell a kernel which one to write."""
    record = aligned_bytes(_SCALES.itemsize).view(_SCALES)
    record.view(np.uint8)[:] = 0
    layout(observation).fill_scales(record, rules)
    record["is_raw"] = observation == "raw"
    return record


@inlined
def write_view(
    rules: RulesRecord,
    scale: ScalesRecord,
    game: Game,
    cards: CardArray,
    seat: Index,
    out: Floats,
    masks: Bytes,
    j: Index,
) -> None:
    if scale.is_raw:
        raw.write_view(rules, scale, game, cards, seat, out, masks, j)
    else:
        features.write_view(rules, scale, game, cards, seat, out, masks, j)


@kernel
def write_views(
    rule_set: RulesArray,
    scaling: ScalesArray,
    games: GameArray,
    cards: CardArray,
    which: Integers,
    seats: Integers,
    out: Floats,
    masks: Bytes,
) -> None:
    rules, scale = rule_set[0], scaling[0]
    for j in range(len(which)):
        i = np.uint64(which[j])
        write_view(rules, scale, games[i], cards[i], viewer(games[i], seats, j), out, masks, j)
        for line in range(6):
            prefetch(out, (j + _AHEAD) * out.shape[1] + line * _LINE)
