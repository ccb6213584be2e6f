"""One player's card, for people and JSON. Only those that a game can reach can be built."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from yatzy_env import rules
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import BOXES, N_BOXES, N_UPPER, OPEN, YATZY
from yatzy_env.spelling import folded, read_box, read_number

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
