"""Turns a move's `why` into one plain sentence, in English or Persian."""

from collections.abc import Sequence
from typing import Any

from yatzy_env import Position
from yatzy_env.errors import one_of
from yatzy_env.rules.labels import PERSIAN

LANGUAGES = ("en", "fa")
WORDS = {
    "en": {
        "score": "This scores {points} in {box}",
        "with_bonus": "This scores {points} in {box} and a bonus of {bonus}",
        "keep": "This turn then brings {points} points on average, most often in {boxes}",
        "zero": ", and the risk of a zero is {chance}",
        "only_zero": "This turn then ends in a zero",
        "share": "{box} ({chance})",
        "or": " or ",
        "upper_bonus": "; the chance of the upper bonus is then {chance}",
        "no_upper_bonus": "; the upper bonus is then out of reach",
        "for_the_win": "; it gives up {cost} points on average to raise the chance of winning "
        "from {other} to {own}",
        "estimate": "; another move's {other} chance of winning is within the error of the "
        "estimate, so points decide",
        "exact": "; another move's {other} chance of winning is almost the same, so points decide",
        "under": "under 1%",
        "over": "over 99%",
    },
    "fa": {
        "score": "با این حرکت {points} امتیاز در {box} می‌گیری",
        "with_bonus": "با این حرکت {points} امتیاز در {box} و {bonus} امتیاز پاداش می‌گیری",
        "keep": "با این حرکت در این نوبت به‌طور میانگین {points} امتیاز می‌گیری، بیشتر در {boxes}",
        "zero": "، و احتمال صفر گرفتن {chance} است",
        "only_zero": "با این حرکت این نوبت با صفر تمام می‌شود",
        "share": "{box} ({chance})",
        "or": " یا ",
        "upper_bonus": "؛ احتمال پاداش بخش اعداد {chance} می‌شود",
        "no_upper_bonus": "؛ پاداش بخش اعداد دیگر به دست نمی‌آید",
        "for_the_win": "؛ به‌طور میانگین {cost} امتیاز می‌دهی تا احتمال بردت "
        "از {other} به {own} برسد",
        "estimate": "؛ احتمال برد با حرکتی دیگر {other} است، اما این اختلاف در حد خطای تخمین است، "
        "پس امتیاز ملاک است",
        "exact": "؛ احتمال برد با حرکتی دیگر {other} است، اما این اختلاف ناچیز است، "
        "پس امتیاز ملاک است",
        "under": "کمتر از 1%",
        "over": "بیش از 99%",
    },
}
PERSIAN_DIGITS = str.maketrans("0123456789.%", "۰۱۲۳۴۵۶۷۸۹٫٪")
LEAST_SHARE = 0.1  # of a second box, or of a zero, for it to be named


def box_name(box: str, language: str) -> str:
    return PERSIAN[box] if language == "fa" else box.replace("_", " ").capitalize()


def reason(position: Position, entry: dict[str, Any], moves: Sequence[Any], language: str) -> str:
    """For one of a hint's ranked `moves`."""
    one_of("language", language, LANGUAGES)
    words, why = WORDS[language], entry["why"]

    def percent(chance: float) -> str:
        is_sure = chance > 1 - 1e-6
        if not is_sure and not 0.01 <= chance <= 0.99:
            return words["under" if chance < 0.01 else "over"]
        return f"{chance:.0%}"

    if box := entry["move"].get("score"):
        bonus = position.gains()[box] - (points := position.points(box))
        text = words["with_bonus" if bonus else "score"]
        text = text.format(points=points, box=box_name(box, language), bonus=bonus)
    elif scoring := [each for each in why["boxes"] if each["with_points"]]:
        first, *others = sorted(scoring, key=lambda each: -each["with_points"])[:2]
        boxes = words["or"].join(
            words["share"].format(
                box=box_name(each["box"], language), chance=percent(each["with_points"])
            )
            for each in (first, *(each for each in others if each["with_points"] >= LEAST_SHARE))
        )
        text = words["keep"].format(points=f"{why['points']:.1f}", boxes=boxes)
        if (zero := 1 - sum(each["with_points"] for each in scoring)) >= LEAST_SHARE:
            text += words["zero"].format(chance=percent(zero))
    else:
        text = words["only_zero"]
    earns_it = box and position.scored(box).upper_bonus
    if _bonus_is_open(position) and not earns_it:
        key = "upper_bonus" if why["upper_bonus"] else "no_upper_bonus"
        text += words[key].format(chance=percent(why["upper_bonus"]))
    if entry["play"] and "win_chance" in entry:
        wins = [each["win_chance"] for each in moves]
        own, first, most = (f"{each:.2%}" for each in (entry["win_chance"], wins[0], max(wins)))
        if entry["cost"] >= 0.005:
            text += words["for_the_win"].format(cost=f"{entry['cost']:.2f}", own=own, other=first)
        if own != most:
            key = "exact" if entry["win_chance_is_exact"] else "estimate"
            text += words[key].format(other=most)
    return (text.translate(PERSIAN_DIGITS) if language == "fa" else text) + "."


def _bonus_is_open(position: Position) -> bool:
    rules, card = position.rules, position.card
    faces = [
        face for box, face in zip(rules.boxes, rules.upper_faces, strict=False) if box not in card
    ]
    most = card.upper + len(position.dice) * sum(faces)
    return rules.upper_bonus > 0 and card.upper < rules.upper_goal <= most
