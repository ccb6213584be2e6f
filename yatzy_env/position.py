"""Cards and positions for people and JSON. Only those that a game can reach can be built."""

import functools
import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from yatzy_env import rules
from yatzy_env.actions import FIRST_SCORE, Move, is_accepted, masked_actions
from yatzy_env.dice import N_DICE, REROLLS, ROLL_INDEX
from yatzy_env.errors import IllegalActionError, YatzyError, shown
from yatzy_env.rows import CARD_WIDTH, OPPONENT, OWN, ROLLS_LEFT, as_rows
from yatzy_env.rules import BOXES, N_BOXES, N_UPPER, OPEN, YATZY
from yatzy_env.spelling import folded, read_box, read_dice, read_keys, read_number

_POSSIBLE_POINTS = [sorted(set(rules.POINTS[:, :, box].ravel().tolist())) for box in range(N_BOXES)]
_JOKER_POINTS = rules.POINTS[1, rules.ALIKE_FACE > 0].tolist()  # [face - 1, box]
_BONUSES_KEY = "yatzy_bonuses"


def _card_key(typed: Any) -> str:
    if typed in BOXES:
        return typed
    return _BONUSES_KEY if folded(typed) == folded(_BONUSES_KEY) else BOXES[read_box(typed)]


@dataclass(frozen=True, eq=False)
class Card(Mapping[str, int]):
    """One player's card. As a mapping, it holds the filled boxes by name."""

    points: tuple[int, ...] = (OPEN,) * N_BOXES
    yatzy_bonuses: int = 0

    def __post_init__(self) -> None:
        for name, held, possible in zip(BOXES, self.points, _POSSIBLE_POINTS, strict=True):
            if held != OPEN and held not in possible:
                listed = ", ".join(map(str, possible))
                if len(possible) > 6:
                    listed = ("0, or " if possible[0] == 0 else "") + "5 to 30"
                raise YatzyError(f"{name} cannot hold {shown(held)}: it holds {listed}")
        if self.yatzy_bonuses and not self.armed:
            raise YatzyError("yatzy_bonuses needs 50 in the yatzy box")
        if self.yatzy_bonuses and not 0 < self.yatzy_bonuses <= self._most_bonuses():
            raise YatzyError(
                f"yatzy_bonuses cannot be {shown(self.yatzy_bonuses)}: "
                f"this card's boxes can have taken at most {self._most_bonuses()} jokers"
            )

    def _most_bonuses(self) -> int:
        """How many boxes can have been filled by jokers, in the most favourable order."""
        upper = [box for box in range(N_UPPER) if self.points[box] != OPEN]
        lower_full = OPEN not in self.points[N_UPPER:]
        zeros = [box for box in upper if self.points[box] == 0 and lower_full]
        most = 0
        for count in range(len(zeros) + 1):
            for last in itertools.combinations(zeros, count):  # zeros that jokers filled at the end
                jokers = [_JOKER_POINTS[face] for face in upper if face not in last]
                taken = sum(
                    any(held == joker[box] > 0 for joker in jokers)
                    for box, held in enumerate(self.points)
                    if box != YATZY
                )
                most = max(most, taken + count if jokers else 0)
        return most

    @classmethod
    def from_dict(cls, data: object) -> "Card":
        """A box that is absent or None is open."""
        if isinstance(data, Card):
            return data
        if not isinstance(data, Mapping):
            raise YatzyError(f'a card must be an object like {{"ones": 3}}, not {shown(data)}')
        entries: dict[str, int | None] = {}
        for typed, value in data.items():
            name = _card_key(typed)
            if name in entries:
                raise YatzyError(f"duplicate key '{name}' in a card: give it once")
            entries[name] = held = None if value is None else read_number(value, name)
            if held is not None and held < 0:
                raise YatzyError(f"{name} cannot hold {shown(held)}: leave it out if it is open")
        given = {name: held for name, held in entries.items() if held is not None}
        return cls(tuple(given.get(name, OPEN) for name in BOXES), given.get(_BONUSES_KEY, 0))

    def to_dict(self) -> dict[str, int]:
        return self._boxes | ({_BONUSES_KEY: self.yatzy_bonuses} if self.yatzy_bonuses else {})

    @classmethod
    def from_columns(cls, columns: Any) -> "Card":
        return _card_of(tuple(map(int, columns)))

    @functools.cached_property
    def _boxes(self) -> dict[str, int]:
        return {name: held for name, held in zip(BOXES, self.points, strict=True) if held != OPEN}

    @property
    def columns(self) -> list[int]:
        return [*self.points, self.yatzy_bonuses]

    @functools.cached_property
    def filled(self) -> int:
        """The filled boxes, as bits."""
        return sum(1 << box for box, held in enumerate(self.points) if held != OPEN)

    @functools.cached_property
    def upper(self) -> int:
        return sum(max(held, 0) for held in self.points[:N_UPPER])

    @property
    def armed(self) -> int:
        """1 when the Yatzy box holds 50, so that a joker earns 100."""
        return int(self.points[YATZY] == rules.YATZY_POINTS)

    @property
    def upper_bonus(self) -> int:
        return rules.card_total.py_func(0, self.upper, 0)

    @functools.cached_property
    def total(self) -> int:
        return rules.card_total.py_func(sum(self._boxes.values()), self.upper, self.yatzy_bonuses)

    def __getitem__(self, name: str) -> int:
        return self._boxes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._boxes)

    def __len__(self) -> int:
        return N_BOXES - self.points.count(OPEN)

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == (other.to_dict() if isinstance(other, Card) else other)

    def __hash__(self) -> int:
        return hash((self.points, self.yatzy_bonuses))


@functools.lru_cache(maxsize=4096)  # a card stays the same for several moves
def _card_of(columns: tuple[int, ...]) -> Card:
    return Card(columns[:N_BOXES], columns[N_BOXES])


@dataclass(frozen=True)
class Position:
    """What the player to move sees. Without `opponent` the game is solo."""

    dice: tuple[int, ...]
    rolls_left: int = REROLLS
    card: Card = Card()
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
