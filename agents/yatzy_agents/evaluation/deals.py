"""Which games a measure deals, and in which batches.

Environments count games up from 0, so no training reaches these numbers. Choosing among agents
has its own range too, so a reported figure never comes from the games that chose its agent.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from yatzy_env import Card, Games
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import RulesLike
from yatzy_env.rules.rows import read_turns

EVALUATION = 10**14
SELECTION = 2 * 10**14
MOST_GAMES = 10**9


def batches(count: int, first: int, size: int) -> Iterator[range]:
    """The games' numbers, a batch at a time."""
    return (
        range(start, min(start + size, first + count))
        for start in range(first, first + count, size)
    )


def first_of_pair(first_game: int, names: Sequence[str]) -> int:
    """Where the deals of a tournament's duel begin. It depends on no other entrant, and on no
    order. The numbers lie past the ranges above, and keep to the 15 digits of a spreadsheet."""
    digest = hashlib.sha256(json.dumps(sorted(names)).encode()).digest()
    return first_game + SELECTION + int.from_bytes(digest) % (5 * EVALUATION)


def slots_to_move(games: Games) -> np.ndarray:
    """Of two-player games that began together, those that have yet to end the current turn.

    A deal is played in both seats. If one of its games ran ahead, the opponent's card there would
    show an agent the dice that it is yet to get in the other.
    """
    live = np.flatnonzero(~games.done)
    turns = (
        np.bitwise_count(read_turns(games.rows(live), games.rules).filled) * 2 + games.seat[live]
    )
    return live[turns == turns.min(initial=2 * games.rules.n_boxes)]


def checked_start(start_card: object, rules: RulesLike) -> Card:
    """The card from which every game begins: an empty one for None."""
    return Games(1, start_card=start_card, rules=rules).start_card


def start_facts(start_card: Card | None) -> dict[str, Any]:
    """What a result says of its games' first card. Of an empty one it says nothing."""
    return {"start_card": start_card.to_dict()} if start_card else {}


def check_games(games: int, least: int) -> None:
    if not isinstance(games, int) or not least <= games <= MOST_GAMES:
        raise YatzyError(
            f"games must be from {least} (for an interval) to {MOST_GAMES:,}, not {shown(games)}"
        )
