"""The page's exercises, with the engine's answers and the sentences that explain them."""

from collections.abc import Collection, Iterator
from typing import Any

from yatzy_agents.coaching.grades import graded_hint
from yatzy_agents.languages import Language
from yatzy_agents.practice import views
from yatzy_agents.practice.card_layout import Sentence, box_layout, say
from yatzy_agents.practice.exercises import questions
from yatzy_env import Position, Rules
from yatzy_env.rules.boxes import YATZY_POINTS

_CHOICES = 3


def _sum(position: Position, box: str, is_of_joker: bool) -> dict[str, Any]:
    answer = views.of_scoring(position, box)
    answer |= {"total": position.gains()[box], "upper": position.scored(box).upper}
    choices = list(dict.fromkeys([answer["total"], *_tempting(position, box, answer)]))[:_CHOICES]
    shown = views.of_position(position)
    # The joker is named only in its own lesson, which teaches it first.
    joker = [say(f"joker.{shown['joker']}", box=say(f"box.{box}"))]
    rule = joker if is_of_joker else box_layout(position.rules, box)["rule"][:1]
    asked = {"box": box, "choices": sorted(choices), "teaches_joker": is_of_joker}
    return shown | asked | {"answer": answer, "why": [*rule, *_why(position, box, answer)]}


def _tempting(position: Position, box: str, answer: dict[str, int]) -> Iterator[int]:
    """What a newcomer may answer, likeliest first."""
    rules, dice, points = position.rules, position.dice, answer["points"]
    yield points  # without its bonus
    if position.card.get("yatzy") is not None:
        yield from (points + rules.yatzy_bonus, 0)
    elif position.card:
        yield from (points + rules.upper_bonus, rules.upper_bonus)
    elif len(values := rules.box_values[rules.box(box)]) <= 2:
        yield from reversed(values)
    alike = max(reversed(dice), key=dice.count)
    yield from (sum(dice), alike * dice.count(alike), 0, YATZY_POINTS, 2 * sum(dice))


def _why(position: Position, box: str, answer: dict[str, int]) -> Iterator[Sentence]:
    rules, points, upper = position.rules, answer["points"], answer["upper"]
    yield say("why.points" if points else "why.zero", points=points, box=say(f"box.{box}"))
    if "yatzy" in position.card:
        if rules.yatzy_bonus:
            bonus = answer["yatzy_bonus"]
            yield say("why.yatzyBonus" if bonus else "why.noYatzyBonus", bonus=bonus)
    elif position.card and not answer["upper_bonus"]:
        yield say("why.noUpperBonus", upper=upper, goal=rules.upper_goal)
    if answer["upper_bonus"]:
        yield say("why.upperBonus", upper=upper, bonus=answer["upper_bonus"])
    if answer["total"] != points:
        yield say("why.total", total=answer["total"])


def _guide(position: Position, moves: list[dict[str, Any]]) -> Sentence:
    """What to do, and why a box beats the one with most points."""
    best = next(each for each in moves if each["play"])
    if not (box := best["move"].get("score")):
        return say(f"guide.keep{position.rolls_left}", dice=best["move"]["keep"])
    most = max(position.gains(), key=position.points)
    rival = next(each for each in moves if each["move"] == {"score": most})
    high, low = (round(each["why"]["upper_bonus"], 2) for each in (best, rival))
    own = {"box": say(f"box.{box}"), "points": position.points(box)}
    if position.points(most) == own["points"] or high <= low:
        return say("guide.scoreMost", **own)
    chances = {"high": {"chance": high}, "low": {"chance": low}}
    return say(
        "guide.score", **own, **chances, rival=say(f"box.{most}"), more=position.points(most)
    )


def answered(rules: Rules, languages: Collection[Language]) -> dict[str, Any]:
    def exercise(lesson: str, position: Position, box: str | None) -> dict[str, Any]:
        if box:
            return _sum(position, box, lesson == "joker")
        found = views.of_position(position) | graded_hint(position, None, languages)
        return found | ({"guide": _guide(position, found["moves"])} if lesson == "turn" else {})

    asked = questions(rules).items()
    return {lesson: [exercise(lesson, *each) for each in own] for lesson, own in asked}
