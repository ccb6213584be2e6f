"""Cards and positions, as the page draws them."""

import functools
from typing import Any

from yatzy_env import Card, Position
from yatzy_env.rules import transition

JOKER_STEPS = {
    transition.ANY_BOX: "any",
    transition.OWN_BOX: "own",
    transition.LOWER_BOX: "lower",
    transition.UPPER_BOX: "zero",
}


@functools.lru_cache(maxsize=4096)  # a card stays the same for several moves
def of_card(card: Card) -> dict[str, Any]:
    """Callers share the answer, so none may change it."""
    return {
        "boxes": dict(card),
        "upper": card.upper,
        "upper_bonus": card.upper_bonus,
        "yatzy_bonus": card.yatzy_bonuses * card.rules.yatzy_bonus,
        "total": card.total,
    }


def of_scoring(position: Position, box: str) -> dict[str, int]:
    """What the dice would write in a legal box, and the bonuses that they would earn."""
    before, after = of_card(position.card), of_card(position.scored(box))
    bonuses = {key: after[key] - before[key] for key in ("upper_bonus", "yatzy_bonus")}
    return {"points": position.points(box)} | bonuses


def of_cards(position: Position) -> list[dict[str, Any]]:
    """The mover's first."""
    return [of_card(card) for card in (position.card, position.opponent) if card is not None]


def choices(position: Position) -> dict[str, Any]:
    """What each legal box would give, and which part of the joker's order is in force."""
    gains = position.gains()
    offers = {box: {"points": position.points(box), "gain": gain} for box, gain in gains.items()}
    return {"offers": offers, "joker": JOKER_STEPS.get(position.joker_step)}


def of_position(position: Position) -> dict[str, Any]:
    """With the keys of a game in which it is the first seat's move."""
    return {
        "seat": 0,
        "turn": 0,
        "round": len(position.card) + 1,
        "dice": list(position.dice),
        "rolls_left": position.rolls_left,
        "cards": of_cards(position),
        "recent": [],
    } | choices(position)
