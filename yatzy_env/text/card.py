"""One player's card, for people and JSON. Only those that a game can reach can be built."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike
from yatzy_env.rules.boxes import OPEN, YATZY_POINTS
from yatzy_env.rules.tables import most_extras
from yatzy_env.rules.transition import card_total
from yatzy_env.text import rendering, sheet


@dataclass(frozen=True, eq=False)
class Card(Mapping[str, int]):
    """One player's card. As a mapping, it holds the filled boxes by name."""

    points: tuple[int, ...] = ()  # by box; by default all are open
    yatzy_bonuses: int = 0
    rules: Rules = DEFAULT

    def __post_init__(self) -> None:
        rules = vars(self)["rules"] = Rules.named(self.rules)
        vars(self)["points"] = tuple(self.points) or (OPEN,) * rules.n_boxes
        if len(self.points) != rules.n_boxes:
            raise YatzyError(
                f"the rules {rules} have {rules.n_boxes} boxes, not {len(self.points)}"
            )
        for name, held, possible in zip(rules.boxes, self.points, rules.box_values, strict=True):
            if held != OPEN and held not in possible:
                raise YatzyError(f"{name} cannot hold {shown(held)}: it holds {_listed(possible)}")
        if self.yatzy_bonuses:
            self._check_bonuses()

    def _check_bonuses(self) -> None:
        if not self.rules.yatzy_bonus:
            raise YatzyError(f"the rules {self.rules} have no yatzy_bonuses: leave them out")
        if not self.armed:
            raise YatzyError("yatzy_bonuses needs 50 in the yatzy box")
        if (
            not 0
            < self.yatzy_bonuses
            <= (most := most_extras(self.rules, self.points, self.filled))
        ):
            raise YatzyError(
                f"yatzy_bonuses cannot be {shown(self.yatzy_bonuses)}: "
                f"this card's boxes can have taken at most {most} more Yatzys"
            )

    @classmethod
    def from_dict(cls, data: object, rules: RulesLike = None) -> "Card":
        """A card from box names and their points. A box that is absent or None is open.

        Any bonus and totals, as a printed sheet has them, are checked against the boxes.
        """
        if isinstance(data, Card):
            Rules.named(rules or data.rules).require(data.rules, "the card")
            return data
        rules = Rules.named(rules)
        lines = sheet.read_lines(data, rules)
        points = tuple(lines.get(name, OPEN) for name in rules.boxes)
        card = cls(points, sheet.bonus_count(lines.get(sheet.BONUSES, 0), rules), rules)
        if len(lines) > len(card):
            sheet.check_sums(lines, card)
        return card

    def to_dict(self) -> dict[str, int]:
        """The filled boxes by name, and `yatzy_bonuses` if there are any."""
        return self._boxes | ({sheet.BONUSES: self.yatzy_bonuses} if self.yatzy_bonuses else {})

    @classmethod
    def from_columns(cls, columns: Any, rules: RulesLike = None) -> "Card":
        return _card_of(tuple(map(int, columns)), Rules.named(rules))

    @functools.cached_property
    def _boxes(self) -> dict[str, int]:
        named = zip(self.rules.boxes, self.points, strict=True)
        return {name: held for name, held in named if held != OPEN}

    @property
    def columns(self) -> list[int]:
        return [*self.points, self.yatzy_bonuses]

    @functools.cached_property
    def filled(self) -> int:
        """The filled boxes, as bits."""
        return sum(1 << box for box, held in enumerate(self.points) if held != OPEN)

    @functools.cached_property
    def upper(self) -> int:
        """The upper section's total, without its bonus."""
        return sum(max(held, 0) for held in self.points[: self.rules.n_upper])

    @property
    def armed(self) -> int:
        """1 when the Yatzy box holds 50, so that five alike earns any extra bonus."""
        return int(self._boxes.get("yatzy") == YATZY_POINTS)

    @property
    def upper_bonus(self) -> int:
        """The points of the upper bonus, or 0 if it is not earned."""
        return card_total(self.rules, 0, self.upper, 0)

    @functools.cached_property
    def total(self) -> int:
        """The points so far, bonuses included."""
        return card_total(self.rules, sum(self._boxes.values()), self.upper, self.yatzy_bonuses)

    @property
    def is_finished(self) -> bool:
        return OPEN not in self.points

    def __getitem__(self, name: str) -> int:
        return self._boxes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._boxes)

    def __len__(self) -> int:
        return len(self.points) - self.points.count(OPEN)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Card):
            return (self.columns, self.rules) == (other.columns, other.rules)
        return self.to_dict() == other

    def __hash__(self) -> int:
        return hash((self.points, self.yatzy_bonuses))

    def __repr__(self) -> str:
        rules = "" if self.rules == DEFAULT else f", {self.rules.stored()!r}"
        return f"Card.from_dict({self.to_dict()}{rules})"

    def _repr_png_(self) -> bytes:
        return rendering.png(rendering.Scene((), 0, [self], 0, self.is_finished))


@functools.lru_cache(maxsize=4096)  # a card stays the same for several moves
def _card_of(columns: tuple[int, ...], rules: Rules) -> Card:
    return Card(columns[:-1], columns[-1], rules)


def _listed(values: list[int]) -> str:
    scoring = [value for value in values if value]
    if len(scoring) <= 6 or scoring[-1] - scoring[0] >= len(scoring):
        return ", ".join(map(str, values))
    return "0, or " * (0 in values) + f"{scoring[0]} to {scoring[-1]}"
