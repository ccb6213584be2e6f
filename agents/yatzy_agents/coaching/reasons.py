"""Turns a move's `why` into one plain sentence."""

from collections.abc import Sequence
from typing import Any

from yatzy_agents.languages import Language, language_of
from yatzy_env import Position

LEAST_SHARE = 0.1  # of a second box, or of a zero, for it to be named


def reason(
    position: Position, entry: dict[str, Any], moves: Sequence[Any], language: str | Language
) -> str:
    """For one of a hint's ranked `moves`."""
    own, why = language_of(language), entry["why"]
    number = own.number

    def say(key: str, **values: str) -> str:
        return own.reasons[key].format(**values)

    def percent(chance: float) -> str:
        if chance < 0.01:
            return say("under", chance=number("1%"))
        if 0.99 < chance <= 1 - 1e-6:
            return say("over", chance=number("99%"))
        return number(f"{chance:.0%}")

    if box := entry["move"].get("score"):
        bonus = position.gains()[box] - (points := position.points(box))
        key = "with_bonus" if bonus else "score"
        text = say(key, points=number(points), box=own.box(box), bonus=number(bonus))
    elif scoring := [each for each in why["boxes"] if each["with_points"]]:
        first, *others = sorted(scoring, key=lambda each: -each["with_points"])[:2]
        boxes = say("or").join(
            say("share", box=own.box(each["box"]), chance=percent(each["with_points"]))
            for each in (first, *(each for each in others if each["with_points"] >= LEAST_SHARE))
        )
        text = say("keep", points=number(f"{why['points']:.1f}"), boxes=boxes)
        if (zero := 1 - sum(each["with_points"] for each in scoring)) >= LEAST_SHARE:
            text += say("zero", chance=percent(zero))
    else:
        text = say("only_zero")
    earns_it = box and position.scored(box).upper_bonus
    if _bonus_is_open(position) and not earns_it:
        key = "upper_bonus" if why["upper_bonus"] else "no_upper_bonus"
        text += say(key, chance=percent(why["upper_bonus"]))
    if entry["play"] and "win_chance" in entry:
        wins = [each["win_chance"] for each in moves]
        its, first, most = (number(f"{n:.2%}") for n in (entry["win_chance"], wins[0], max(wins)))
        if entry["cost"] >= 0.005:
            text += say("for_the_win", cost=number(f"{entry['cost']:.2f}"), own=its, other=first)
        if its != most:
            text += say("exact" if entry["win_chance_is_exact"] else "estimate", other=most)
    return text + say("end")


def _bonus_is_open(position: Position) -> bool:
    rules, card = position.rules, position.card
    faces = [
        face for box, face in zip(rules.boxes, rules.upper_faces, strict=False) if box not in card
    ]
    most = card.upper + len(position.dice) * sum(faces)
    return rules.upper_bonus > 0 and card.upper < rules.upper_goal <= most
