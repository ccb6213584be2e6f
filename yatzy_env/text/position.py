"""A position, for people and JSON. Only those that a game can reach can be built."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from yatzy_env.errors import IllegalActionError, YatzyError, for_caller, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike, transition
from yatzy_env.rules.actions import FIRST_SCORE, is_accepted, masked_actions
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.dice import ALIKE_FACE, N_DICE, REROLLS, ROLL_INDEX
from yatzy_env.rules.rows import as_rows
from yatzy_env.rules.rule_set import OWN, ROLLS_LEFT
from yatzy_env.text.card import Card
from yatzy_env.text.dice import read_dice
from yatzy_env.text.move import Move
from yatzy_env.text.rendering import Scene, png
from yatzy_env.values import read_keys, read_number

_UNSAID: Any = None  # `__post_init__` fills it in


@dataclass(frozen=True)
class Position:
    """What the player to move sees. Without `opponent` the game is solo.

    The rules are by default those of `card`, if that is a `Card`.
    """

    dice: tuple[int, ...]
    rolls_left: int = REROLLS
    card: Card = _UNSAID
    opponent: Card | None = None
    rules: Rules = _UNSAID

    def __post_init__(self) -> None:
        card = Card.from_dict({} if self.card is None else self.card, self.rules)
        dice, rolls_left = read_dice(self.dice), read_number(self.rolls_left, "rolls_left")
        vars(self).update(dice=dice, rolls_left=rolls_left, card=card, rules=card.rules)
        if len(dice) != N_DICE:
            raise YatzyError(f"dice must hold five dice, not {len(dice)}")
        if not 0 <= rolls_left <= REROLLS:
            raise YatzyError(f"rolls_left must be 2, 1 or 0, not {shown(rolls_left)}")
        if card.is_finished:
            raise YatzyError("the card is finished: a position needs an open box")
        if self.opponent is not None:
            try:
                vars(self)["opponent"] = Card.from_dict(self.opponent, self.rules)
            except YatzyError as error:
                raise YatzyError(f"opponent: {error}") from None
            if self.seat not in (0, 1):
                raise YatzyError(
                    f"the card has {len(card)} boxes filled, so the opponent must have "
                    f"{len(card)} or {len(card) + 1}, not {len(self.opponent)}"
                )

    @classmethod
    def from_dict(cls, data: object, rules: RulesLike = None) -> "Position":
        """A position from its JSON form.

        If it names no rules, it gets `rules`. If it names other rules than those, it is refused.
        """
        asked = None if rules is None else Rules.named(rules)
        if isinstance(data, Position):
            (asked or data.rules).require(data.rules, "the position")
            return data
        if isinstance(data, str | np.ndarray):
            cure = for_caller('; use Position("11666"), or Position.from_row(row)', "")
            raise YatzyError(f"a position must be an object with dice, not {shown(data)}{cure}")
        keys = ("dice", "rolls_left", "card", "opponent", "rules")
        entries: dict[str, Any] = read_keys(data, keys, "a position")
        for key, example in (("dice", "[4, 4, 4, 1, 6]"), ("rolls_left", "2")):
            if key not in entries:
                raise YatzyError(f'a position needs "{key}", such as {example}')
        if entries.get("rules") is not None:
            own = Rules.from_stored(entries["rules"])
            (asked := asked or own).require(own, "the position")
        entries["rules"] = asked
        return cls(**entries)

    def to_dict(self) -> dict[str, Any]:
        """The position as JSON holds it."""
        data = {"dice": list(self.dice), "rolls_left": self.rolls_left, "card": self.card.to_dict()}
        if self.opponent is not None:
            data["opponent"] = self.opponent.to_dict()
        return data if self.rules == DEFAULT else data | {"rules": self.rules.stored()}

    @classmethod
    def from_row(cls, row: Any, rules: RulesLike = None) -> "Position":
        """The position that a row of these rules stands for."""
        rules = Rules.named(rules)
        row = as_rows([row], rules)[0].tolist()
        own, other = row[OWN : rules.opponent_column], row[rules.opponent_column :]
        opponent = None if set(other) == {OPEN} else Card.from_columns(other, rules)
        return cls(row[:N_DICE], row[ROLLS_LEFT], Card.from_columns(own, rules), opponent)

    def to_row(self) -> np.ndarray:
        """int64 [width]: the row that agents read."""
        other = [OPEN] * self.rules.card_width if self.opponent is None else self.opponent.columns
        return np.array([*self.dice, self.rolls_left, *self.card.columns, *other], np.int64)

    @property
    def seat(self) -> int:
        """The mover's seat: 0 if both cards have equally many filled boxes, and otherwise 1."""
        return 0 if self.opponent is None else len(self.opponent) - len(self.card)

    @property
    def joker_step(self) -> int:
        """Where these dice may go as a joker, in the terms of `rules.transition`."""
        return transition.joker_step(self.rules, self._face, self.card.filled)

    @property
    def is_joker(self) -> bool:
        return self.joker_step != transition.NO_JOKER

    @property
    def _face(self) -> int:
        return int(ALIKE_FACE[ROLL_INDEX[self.dice]])

    def legal_moves(self) -> list[Move]:
        """The moves in the mask, in the order of their actions."""
        roll, rules = ROLL_INDEX[self.dice], self.rules
        actions = int(masked_actions(rules, roll, self.rolls_left, self.card.filled))
        return [self.move(action) for action in range(rules.n_actions) if actions >> action & 1]

    def move(self, action: int) -> Move:
        """The move that an action makes here."""
        return Move.from_action(action, self.dice, self.rules)

    def action(self, move: Move | Mapping[str, Any] | str) -> int:
        """The action for a move, or for its text. An illegal move is refused with the reason."""
        move = Move.parse(move) if isinstance(move, str) else Move.from_dict(move)
        action, roll = move.to_action(self.dice, self.rules), ROLL_INDEX[self.dice]
        if is_accepted(self.rules, action, roll, self.rolls_left, self.card.filled):
            return action
        if action < FIRST_SCORE:
            raise IllegalActionError("no rolls are left: score a box")
        if move.score in self.card:
            raise IllegalActionError(f"{move.score} is already filled: choose an open box")
        forced = " or ".join(self.gains())
        raise IllegalActionError(f"five alike is a joker here, and must go in {forced}")

    def points(self, box: str) -> int:
        """What these dice would write in a box, without bonuses."""
        rules = self.rules
        return int(rules.points[int(self.is_joker), ROLL_INDEX[self.dice], rules.box(box)])

    def gains(self) -> dict[str, int]:
        """For each legal box, what scoring there would add to the total, bonuses included."""
        rules, face, upper, armed = self.rules, self._face, self.card.upper, self.card.armed
        is_upper = rules.is_upper
        boxes, joker = transition.placing(rules, face, self.card.filled)
        return {
            rules.boxes[box]: transition.gain(
                rules, upper, armed, face, points, points * is_upper[box]
            )
            for box, points in enumerate(rules.points[joker, ROLL_INDEX[self.dice]].tolist())
            if boxes >> box & 1
        }

    def scored(self, box: str) -> Card:
        """The card once these dice are scored in a legal box."""
        card, points = self.card, list(self.card.points)
        points[self.action(Move(score=box)) - FIRST_SCORE] = self.points(box)
        extras = card.yatzy_bonuses + transition.extra_yatzys(self.rules, card.armed, self._face)
        return Card.from_columns([*points, extras], self.rules)

    def __str__(self) -> str:
        return json.dumps(self.to_dict())

    def __repr__(self) -> str:
        fields = self.to_dict() | {"dice": self.dice}
        return f"Position({', '.join(f'{name}={value!r}' for name, value in fields.items())})"

    def _repr_png_(self) -> bytes:
        cards = [self.card] if self.opponent is None else [self.card, self.opponent]
        return png(Scene(self.dice, self.rolls_left, cards[:: 1 - 2 * self.seat], self.seat, False))


def illegal_action_message(row: np.ndarray, action: int, rules: RulesLike = None) -> str:
    """Why an action cannot be played in a row, with the position."""
    position = Position.from_row(row, rules)
    try:
        position.action(position.move(action))
    except IllegalActionError as error:
        return f"illegal action {action} ({error}) in {position}"
    raise AssertionError(f"action {action} is legal in {position}")
