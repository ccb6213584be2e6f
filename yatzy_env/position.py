"""A position, for people and JSON. Only those that a game can reach can be built."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yatzy_env import rules
from yatzy_env.actions import FIRST_SCORE, Move, is_accepted, masked_actions
from yatzy_env.card import Card
from yatzy_env.dice import N_DICE, REROLLS, ROLL_INDEX
from yatzy_env.errors import IllegalActionError, YatzyError, shown
from yatzy_env.rows import CARD_WIDTH, OPPONENT, OWN, ROLLS_LEFT, as_rows
from yatzy_env.rules import BOXES, N_BOXES, N_UPPER, OPEN
from yatzy_env.spelling import read_box, read_dice, read_keys, read_number


@dataclass(frozen=True)
class Position:
    """What the player to move sees. Without `opponent` the game is solo."""

    dice: tuple[int, ...]
    rolls_left: int = REROLLS
    card: Card = field(default_factory=Card)
    opponent: Card | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "dice", read_dice(self.dice))
        object.__setattr__(self, "rolls_left", read_number(self.rolls_left, "rolls_left"))
        object.__setattr__(self, "card", Card.from_dict(self.card))
        if len(self.dice) != N_DICE:
            raise YatzyError(f"dice must hold five dice, not {len(self.dice)}")
        if not 0 <= self.rolls_left <= REROLLS:
            raise YatzyError(f"rolls_left must be 2, 1 or 0, not {shown(self.rolls_left)}")
        if len(self.card) == N_BOXES:
            raise YatzyError("the card is finished: a position needs an open box")
        if self.opponent is not None:
            try:
                object.__setattr__(self, "opponent", Card.from_dict(self.opponent))
            except YatzyError as error:
                raise YatzyError(f"opponent: {error}") from None
            if self.seat not in (0, 1):
                raise YatzyError(
                    f"the card has {len(self.card)} boxes filled, so the opponent must have "
                    f"{len(self.card)} or {len(self.card) + 1}, not {len(self.opponent)}"
                )

    @classmethod
    def from_dict(cls, data: object) -> "Position":
        if isinstance(data, Position):
            return data
        keys = ("dice", "rolls_left", "card", "opponent")
        entries: dict[str, Any] = read_keys(data, keys, "a position")
        for key, example in (("dice", "[4, 4, 4, 1, 6]"), ("rolls_left", "2")):
            if key not in entries:
                raise YatzyError(f'a position needs "{key}", such as {example}')
        if entries.get("card") is None:
            entries["card"] = Card()
        return cls(**entries)

    def to_dict(self) -> dict[str, Any]:
        data = {"dice": list(self.dice), "rolls_left": self.rolls_left, "card": self.card.to_dict()}
        return data if self.opponent is None else data | {"opponent": self.opponent.to_dict()}

    @classmethod
    def from_row(cls, row: Any) -> "Position":
        row = as_rows([row])[0].tolist()
        solo = row[OPPONENT:] == [OPEN] * CARD_WIDTH
        opponent = None if solo else Card.from_columns(row[OPPONENT:])
        return cls(row[:N_DICE], row[ROLLS_LEFT], Card.from_columns(row[OWN:OPPONENT]), opponent)

    def to_row(self) -> np.ndarray:
        opponent = [OPEN] * CARD_WIDTH if self.opponent is None else self.opponent.columns
        return np.array([*self.dice, self.rolls_left, *self.card.columns, *opponent], np.int64)

    @property
    def seat(self) -> int:
        return 0 if self.opponent is None else len(self.opponent) - len(self.card)

    @property
    def is_joker(self) -> bool:
        face = int(rules.ALIKE_FACE[ROLL_INDEX[self.dice]])
        return bool(rules.is_joker.py_func(face, self.card.filled))

    def legal_moves(self) -> list[Move]:
        """The moves in the mask, in the order of their actions."""
        actions = masked_actions(ROLL_INDEX[self.dice], self.rolls_left, self.card.filled)
        legal = (action for action in range(actions.bit_length()) if actions >> action & 1)
        return [self.move(action) for action in legal]

    def move(self, action: int) -> Move:
        return Move.from_action(action, self.dice)

    def action(self, move: Move) -> int:
        """The action for a move. An illegal move is refused with the reason."""
        action = move.to_action(self.dice)
        if is_accepted(action, ROLL_INDEX[self.dice], self.rolls_left, self.card.filled):
            return action
        if action < FIRST_SCORE:
            raise IllegalActionError("no rolls are left: score a box")
        if move.score in self.card:
            raise IllegalActionError(f"{move.score} is already filled: choose an open box")
        forced = " or ".join(self.gains())
        raise IllegalActionError(f"five alike is a joker here, and must go in {forced}")

    def points(self, box: str) -> int:
        """What these dice would write in a box, without bonuses."""
        return int(rules.POINTS[int(self.is_joker), ROLL_INDEX[self.dice], read_box(box)])

    def gains(self) -> dict[str, int]:
        """For each legal box, what scoring there would add to the total, bonuses included."""
        roll, joker, card = ROLL_INDEX[self.dice], int(self.is_joker), self.card
        boxes = masked_actions(roll, 0, card.filled) >> FIRST_SCORE
        upper, armed = card.upper, card.armed
        return {
            BOXES[box]: rules.gain.py_func(points, points * (box < N_UPPER), joker, upper, armed)
            for box, points in enumerate(rules.POINTS[joker, roll].tolist())
            if boxes >> box & 1
        }

    def __str__(self) -> str:
        return json.dumps(self.to_dict())


def illegal_action_message(row: np.ndarray, action: int) -> str:
    """Why an action cannot be played in a row, with the position."""
    position = Position.from_row(row)
    try:
        position.action(position.move(action))
    except IllegalActionError as error:
        return f"illegal action {action} ({error}) in {position}"
    raise AssertionError(f"action {action} is legal in {position}")
