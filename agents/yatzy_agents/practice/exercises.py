"""Each lesson's questions under some rules. One that the rules have no place for is left out."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from yatzy_agents.exact.solver import solution
from yatzy_agents.practice.card_layout import box_layout
from yatzy_env import Move, Position, Rules
from yatzy_env.rules.boxes import UPPER, YATZY_POINTS
from yatzy_env.rules.dice import N_DICE, REROLLS

#: Dice that fit a box, and dice that a newcomer may think do.
_SUMS = """44416 fours, 55126 one_pair, 33551 one_pair, 33551 two_pairs, 66662 two_pairs,
    44416 three_of_a_kind, 66662 four_of_a_kind, 66662 sixes, 44422 full_house, 14444 full_house,
    23455 small_straight, 23455 large_straight, 12334 small_straight, 12346 small_straight,
    12345 small_straight, 12345 large_straight, 24566 chance, 66662 yatzy, 33333 yatzy,
    33333 four_of_a_kind, 33333 full_house"""
#: Turns in which a pair grows to four alike. The first that the solver plays so is taught.
_TURNS = ("12556 23555 25555", "12466 23666 26666", "12446 23444 24444", "13356 23335 23333")
_MOVES = (("13666", 2), ("11666", 2), ("23455", 2), ("12246", 0))
_COUNTS = (3, 2, 4, 1, 5, 0)  # of dice in an upper box, nearest to par first


class Question(NamedTuple):
    """With a `box`: what would the dice add to the total there? Without: which move is best?"""

    position: Position
    box: str | None = None


def _position(rules: Rules, dice: str, card: dict[str, int], rolls_left: int = 0) -> Position:
    return Position.from_dict({"dice": dice, "rolls_left": rolls_left, "card": card}, rules)


def _turn(rules: Rules) -> list[Question]:
    for turn in map(str.split, _TURNS):
        steps = [_position(rules, dice, {}, REROLLS - roll) for roll, dice in enumerate(turn)]
        best = solution(rules).action_values([each.to_row() for each in steps]).argmax(1).tolist()
        face = max(steps[0].dice, key=steps[0].dice.count)
        if list(map(Position.move, steps, best))[:2] == [Move(keep=(face,) * n) for n in (2, 3)]:
            return list(map(Question, steps))
    return []


def _boxes(rules: Rules) -> list[Question]:
    asked = [(dice, box) for dice, box in map(str.split, _SUMS.split(",")) if box in rules.boxes]
    if rules.n_upper and not any(box in UPPER for _, box in asked):
        example = box_layout(rules, box := rules.boxes[0])["example"]
        asked.insert(0, ("".join(map(str, example)), box))
    return [Question(_position(rules, dice, {}), box) for dice, box in asked]


def _upper_goal(rules: Rules) -> Iterator[Question]:
    """Dice that just earn the upper bonus, and the same dice on a card that just misses it."""
    if not rules.upper_bonus:
        return
    face = min(rules.upper_faces, key=lambda each: abs(each - 4))
    cards: dict[int, dict[str, int]] = {0: {}}  # by their total, each near to par
    for other in sorted(set(rules.upper_faces) - {face}):
        shorter, cards = cards, {}
        for count, (total, card) in itertools.product(_COUNTS, shorter.items()):
            cards.setdefault(total + other * count, card | {UPPER[other - 1]: other * count})
    moves: dict[int, tuple[int, dict[str, int]]] = {}  # by how far they end above the goal
    for count, (total, card) in itertools.product(_COUNTS, cards.items()):
        if count and total < rules.upper_goal:
            moves.setdefault(total + face * count - rules.upper_goal, (count, card))
    enough, short = sorted(n for n in moves if n >= 0), sorted(n for n in moves if n < 0)
    for count, card in map(moves.__getitem__, enough[:1] + short[-1:]):
        dice = str(face) * count + "16253".replace(str(face), "")[: N_DICE - count]
        yield Question(_position(rules, dice, card), UPPER[face - 1])


def _five_alike(rules: Rules, face: int, card: dict[str, int], box: str) -> Iterator[Question]:
    """The card keeps only the boxes that the rules have. Another box stands in for a barred one."""
    if len(card := {name: card[name] for name in card if name in rules.boxes}) < rules.n_boxes:
        legal = list((position := _position(rules, str(face) * N_DICE, card)).gains())
        yield Question(position, box if box in legal else legal[-1])


def _bonuses(rules: Rules) -> Iterator[Question]:
    yield from _upper_goal(rules)
    if rules.yatzy_bonus:
        yield from _five_alike(rules, 2, {"yatzy": YATZY_POINTS}, "twos")


def _joker(rules: Rules) -> list[Question]:
    lower = {box: box_layout(rules, box)["points"] for box in rules.boxes[rules.n_upper :]}
    asked = [
        *_five_alike(rules, 5, {"yatzy": YATZY_POINTS}, "fives"),
        *_five_alike(rules, 5, {"yatzy": 0, "fives": 15}, "large_straight"),
    ]
    if rules.joker == "forced":
        asked += _five_alike(rules, 5, lower | {"fives": 15}, "ones")
    return [each for each in asked if each.position.is_joker]


def _moves(rules: Rules) -> list[Question]:
    positions = [_position(rules, dice, {}, rolls_left) for dice, rolls_left in _MOVES]
    for position, _ in itertools.islice(_upper_goal(rules), 1):
        face = max(position.dice, key=position.dice.count)
        house = (face,) * 3 + (6 if face < 6 else 5,) * 2
        positions.insert(-1, Position(house, 0, position.card))
    return [Question(each) for each in positions if len(each.legal_moves()) > 1]


def questions(rules: Rules) -> dict[str, list[Question]]:
    """By lesson, in the order in which they are taught. A lesson may be empty."""
    lessons = {
        "turn": _turn,
        "boxes": _boxes,
        "bonuses": _bonuses,
        "joker": _joker,
        "moves": _moves,
    }
    return {name: list(ask(rules)) for name, ask in lessons.items()}
