"""Games as plain arrays, for pickles and checkpoints. The engine's records are never stored."""

from collections.abc import Mapping

import numpy as np

from yatzy_env.engine import playing, rows
from yatzy_env.engine.records import CardArray, GameArray
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules
from yatzy_env.rules.dice import N_ROLLS, REROLLS

#: Each is an array [n]. With `points` [n, seats, boxes] and `bonuses` [n, seats], they say it all.
_GAME_FIELDS = ("seed", "own_seed", "number", "roll", "rolls_left", "seat", "done", "forfeited")


def saved(rules: Rules, games: GameArray, cards: CardArray) -> dict[str, np.ndarray]:
    return {name: games[name].copy() for name in _GAME_FIELDS} | {
        "points": cards["columns"][..., : rules.n_boxes].copy(),
        "bonuses": cards["columns"][..., rules.n_boxes].copy(),
    }


def restore(
    rules: Rules, games: GameArray, cards: CardArray, arrays: Mapping[str, np.ndarray]
) -> None:
    """A field that `arrays` lacks stays as it is."""
    limits = {"roll": N_ROLLS, "rolls_left": REROLLS + 1, "seat": cards.shape[1]}
    if np.shape(arrays["points"]) != (*cards.shape, rules.n_boxes) or any(
        np.min(arrays[name]) < 0 or np.max(arrays[name]) >= limit for name, limit in limits.items()
    ):
        raise YatzyError("these are no saved games of this batch's size, seats and rules")
    for name in _GAME_FIELDS:
        if name in arrays:
            games[name] = arrays[name]
    columns = np.dstack([arrays["points"], arrays["bonuses"]]).astype(np.int64)
    rows.load_cards(rules.record, cards.ravel(), columns.reshape(cards.size, rules.card_width))
    playing.derive(games, cards)


def scorecards(rules: Rules, cards: CardArray) -> np.ndarray:
    """Some cards as users see them. `Games.scorecards` lists the fields."""
    figures = [("total", np.int16), ("filled", np.uint16)]
    counts = [(name, np.uint8) for name in ("upper", "armed", "round")]
    columns = [("bonuses", np.uint8), ("points", np.int8, (rules.n_boxes,))]
    out = np.empty(cards.shape, [*figures, *counts, *columns])
    for name, _ in (*figures, *counts):
        out[name] = cards[name]
    out["points"] = cards["columns"][..., : rules.n_boxes]
    out["bonuses"] = cards["columns"][..., rules.n_boxes]
    return out
