"""`Rules`: one rule set as a value, and those that have names."""

import functools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from yatzy_env.errors import YatzyError, one_of, shown, suggestion
from yatzy_env.files import parse_yaml, read_text
from yatzy_env.rules import house, tables
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.boxes import ORDER, PAIRS, SUM, UPPER, WORTHS, Worth, is_usual
from yatzy_env.rules.dice import N_DICE, N_FACES
from yatzy_env.rules.labels import box_named
from yatzy_env.rules.transition import JOKERS, card_total
from yatzy_env.values import folded

RulesLike: TypeAlias = "Rules | str | os.PathLike[str] | Mapping[str, Any] | None"
ROLLS_LEFT = N_DICE  # a row's columns
OWN = ROLLS_LEFT + 1
#: What robots call the default rules.
RULES_NAME = "13-boxes-forced-joker"
_RANGES = {"upper_goal": (1, 105), "upper_bonus": (0, 500), "yatzy_bonus": (0, 200)}
_LONGEST_NAME = 60
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, repr=False)
class Rules:
    """A rule set, with its tables and the layout of its rows. Get one from `Rules.named`.

    It is frozen and hashable. Two are equal if they describe the same game, whatever their names.
    """

    boxes: tuple[str, ...] = tuple(box for box in ORDER["american"] if box not in PAIRS)
    scoring: str = "american"  # of the lower boxes; or "scandinavian"
    upper_goal: int = 63
    upper_bonus: int = 35
    yatzy_bonus: int = 100  # for five alike, once the Yatzy box holds 50
    joker: str = "forced"  # or "free", or "none"
    label: str = field(default="", compare=False)  # what its house calls it
    house_points: tuple[tuple[str, Worth], ...] = ()  # the boxes' worths that `scoring` lacks

    def __post_init__(self) -> None:
        one_of("scoring", self.scoring, tuple(ORDER))
        one_of("joker", self.joker, JOKERS)
        for key, (low, high) in _RANGES.items():
            if type(value := getattr(self, key)) is not int or not low <= value <= high:
                raise YatzyError(f"{key} must be from {low} to {high}, not {shown(value)}")
        label = self.label
        if not isinstance(label, str) or len(label) > _LONGEST_NAME or _CONTROLS.search(label):
            raise YatzyError(
                f"name must be one line of up to {_LONGEST_NAME} characters, not {shown(label)}"
            )
        boxes = [box_named(box) for box in self.boxes]
        if twice := [box for box in boxes if boxes.count(box) > 1]:
            raise YatzyError(f"boxes lists {twice[0]} twice: give it once")
        if not boxes:
            raise YatzyError("boxes is empty: list at least one")
        # One game has one form: its boxes in the card's order, and no rule that cannot apply.
        vars(self)["boxes"] = tuple(sorted(boxes, key=ORDER[self.scoring].index))
        if "yatzy" not in boxes:
            vars(self).update(joker="none", yatzy_bonus=0)
        if self.upper_goal > N_DICE * sum(self.upper_faces):
            vars(self).update(upper_bonus=0)
        worths = house.read_points(dict(self.house_points))
        vars(self)["house_points"] = tuple(
            (box, worths[box])
            for box in self.boxes
            if box in worths and not is_usual(box, worths[box], self.scoring, self.joker != "none")
        )

    @staticmethod
    def named(source: RulesLike = None) -> "Rules":
        """The rules that a name, a YAML file or a mapping stands for. None is the default."""
        if source is None or isinstance(source, Rules):
            return source or DEFAULT
        if isinstance(source, str | os.PathLike) and _by_name(source) is None:
            path = Path(source)
            if path.suffix == ".onnx" or os.path.isdir(path):  # noqa: PTH112
                raise YatzyError(f"{path} is no rules file: a robot or run says its rules itself")
            if os.path.isfile(path) or path.suffix in (".yaml", ".yml"):  # noqa: PTH113
                return _from_text(read_text(path, "rules file", house.MAX_RULES_BYTES), path)
            cure = suggestion(path.name, NAMED)
            raise YatzyError(f"the rules {shown(str(path))} are no name and no YAML file: {cure}")
        return Rules.from_stored(source)

    @staticmethod
    def from_stored(stored: object) -> "Rules":
        """As `named`, for what a file or a request says. It never opens another file."""
        if stored is None or isinstance(stored, Rules):
            return stored or DEFAULT
        if isinstance(stored, Mapping):
            return _house_rules(stored)
        return _named_set(stored)

    def stored(self) -> str | dict[str, Any]:
        """The form in which files hold it: a named set's name, or house rules in full."""
        if self in _NAMES:
            return _NAMES[self]
        settings = {key: getattr(self, key) for key in (*house.NUMBERS, "joker")}
        settings |= {"points": dict(self.house_points)} if self.house_points else {}
        head = {"version": house.VERSION} | ({"name": self.label} if self.label else {})
        return head | {"extends": self._base.name, "boxes": list(self.boxes)} | settings

    @property
    def name(self) -> str:
        """A named set's name, or that of house rules. Those without one say how they differ."""
        if self in _NAMES:
            return _NAMES[self]
        base = self._base
        kind = "house rules" if base == DEFAULT else f"{base.name} house rules"
        return self.label or f"{kind} ({self._against(base)})"

    def require(self, others: "Rules", what: str) -> None:
        """Refuse an agent, a robot or a file that is of other rules."""
        if others != self:
            difference = f" (with {others._against(self)})" if others.label or self.label else ""
            raise YatzyError(
                f"{what} is for the rules {others}{difference}, not {self}: "
                "use agents and files of one rule set, and name that one as the rules"
            )

    def box(self, label: object) -> int:
        """The number of the box that a label stands for."""
        name = box_named(label, self.boxes)
        if name not in self.boxes:
            cure = "; only scandinavian has the pairs" if self in _NAMES and name in PAIRS else ""
            raise YatzyError(
                f"the rules {self} have no {name}: choose from {', '.join(self.boxes)}{cure}"
            )
        return self.boxes.index(name)

    def _against(self, others: "Rules") -> str:
        """The settings in which these rules differ from others."""
        settings = [
            f"{key} {' '.join(value) if key == 'boxes' else value}"
            for key in ("scoring", "boxes", *house.NUMBERS, "joker")
            if (value := getattr(self, key)) != getattr(others, key)
        ]
        changed = dict(set(self.house_points) ^ set(others.house_points))
        worths = [f"{box}={self.worths.get(box, 'usual')}" for box in self.boxes if box in changed]
        return ", ".join(settings + [f"points {' '.join(worths)}"] * bool(worths))

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Rules.named({self.stored()!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules.from_stored, (self.stored(),)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Rules":
        return self  # OpenSpiel clones each state of a search by a deep copy

    @property
    def _base(self) -> "Rules":
        return NAMED["scandinavian"] if self.scoring == "scandinavian" else DEFAULT

    # The boxes. A set of them is an integer whose bit b stands for box b.

    @functools.cached_property
    def n_boxes(self) -> int:
        return len(self.boxes)

    @functools.cached_property
    def upper_faces(self) -> tuple[int, ...]:
        """The face of each upper box. These boxes come first."""
        return tuple(UPPER.index(box) + 1 for box in self.boxes if box in UPPER)

    @functools.cached_property
    def n_upper(self) -> int:
        return len(self.upper_faces)

    @functools.cached_property
    def is_upper(self) -> tuple[int, ...]:
        """[box]: 1 or 0."""
        return tuple(int(box in UPPER) for box in self.boxes)

    @functools.cached_property
    def all_boxes(self) -> int:
        return (1 << self.n_boxes) - 1

    @functools.cached_property
    def upper_boxes(self) -> int:
        return (1 << self.n_upper) - 1

    @functools.cached_property
    def lower_boxes(self) -> int:
        return self.all_boxes ^ self.upper_boxes

    def bit(self, box: str) -> int:
        """A box as a set, which is empty if these rules lack it."""
        return 1 << self.boxes.index(box) if box in self.boxes else 0

    @functools.cached_property
    def yatzy_bit(self) -> int:
        return self.bit("yatzy")

    @functools.cached_property
    def face_bits(self) -> tuple[int, ...]:
        """[face]: its upper box, as a set."""
        return (0, *(self.bit(UPPER[face]) for face in range(N_FACES)))

    # The layout of actions and rows.

    @property
    def n_actions(self) -> int:
        return FIRST_SCORE + self.n_boxes

    @property
    def card_width(self) -> int:
        """A card's columns: its boxes, and then its count of extra Yatzys."""
        return self.n_boxes + 1

    @property
    def opponent_column(self) -> int:
        return OWN + self.card_width

    @property
    def row_width(self) -> int:
        return OWN + 2 * self.card_width

    # The tables.

    @property
    def joker_kind(self) -> int:
        return JOKERS.index(self.joker)

    @property
    def worths(self) -> dict[str, Worth]:
        """By lower box, what a roll that fits writes there: a number, or "sum" for all five dice.
        A box that adds up only the dice that make it fit is left out."""
        worths = WORTHS[self.scoring] | dict(self.house_points)
        return {box: worths[box] for box in self.boxes if box in worths}

    @functools.cached_property
    def points(self) -> np.ndarray:
        """uint8 [joker, roll, box]"""
        return tables.points_table(self)

    @functools.cached_property
    def placings(self) -> tuple[np.ndarray, np.ndarray]:
        """Two tables [face of five alike or 0, filled]: the legal boxes, and 1 for a joker."""
        return tables.placings(self)

    @functools.cached_property
    def par(self) -> np.ndarray:
        """[set of upper boxes]: their total with three of each face."""
        sets = np.arange(self.upper_boxes + 1)[:, None] >> np.arange(self.n_upper) & 1
        return 3 * sets @ np.array(self.upper_faces, np.int64)

    @functools.cached_property
    def box_values(self) -> list[list[int]]:
        """For each box, the points that it can hold."""
        return [np.unique(self.points[..., box]).tolist() for box in range(self.n_boxes)]

    @functools.cached_property
    def max_total(self) -> int:
        """No total is higher. With extra Yatzys but no joker, no game gets so far."""
        most = [values[-1] for values in self.box_values]
        return card_total(self, sum(most), sum(most[: self.n_upper]), self.n_boxes - 1)

    @functools.cached_property
    def record(self) -> tables.RulesArray:
        """These rules as kernels take them."""
        return tables.as_record(self)


DEFAULT = Rules()
NAMED = {
    "forced-joker": DEFAULT,
    "free-joker": Rules(joker="free"),
    "no-joker": Rules(joker="none"),
    "no-bonus": Rules(joker="none", yatzy_bonus=0),
    "scandinavian": Rules(ORDER["scandinavian"], "scandinavian", 63, 50, 0, "none"),
    "yacht": Rules(
        tuple(box for box in DEFAULT.boxes if box != "three_of_a_kind"),
        joker="none",
        yatzy_bonus=0,
        house_points=(("full_house", SUM), ("small_straight", 15), ("large_straight", 30)),
    ),
}
_NAMES = {rules: name for name, rules in NAMED.items()}
_BY_FOLDED_NAME = {folded(name): rules for name, rules in (NAMED | {RULES_NAME: DEFAULT}).items()}


def _by_name(name: object) -> Rules | None:
    if isinstance(name, str) and name in NAMED:
        return NAMED[name]
    is_name = isinstance(name, str) and len(name) <= _LONGEST_NAME and not set(name) & set("./\\")
    return _BY_FOLDED_NAME.get(folded(name)) if is_name else None


def _named_set(name: object) -> Rules:
    if rules := _by_name(name):
        return rules
    typed = name if isinstance(name, str) else ""
    raise YatzyError(f"unknown rules {shown(name)}: {suggestion(typed, NAMED)}")


@functools.lru_cache(maxsize=64)  # a bot may name its file in every call
def _from_text(text: str, path: Path) -> Rules:
    data = parse_yaml(text, path)
    if data is None:
        raise YatzyError(f"{path} is empty: it needs lines like 'upper_bonus: 50'")
    try:
        return _house_rules(data)
    except YatzyError as error:
        raise YatzyError(f"{path}: {error}") from None


def _house_rules(data: object) -> Rules:
    changes = house.read_changes(data)
    base, label = _named_set(changes.pop("extends", DEFAULT.name)), changes.pop("name", "")
    points = changes.pop("points", {})
    worths = dict(base.house_points) | points
    rules = replace(base, label=label, house_points=tuple(worths.items()), **changes)
    # Files from before `points` and `yacht` may have taken that name.
    if _by_name(label) not in (None, rules, None if worths else NAMED["yacht"]):
        raise YatzyError(f"name {shown(label)} is that of other rules: choose another")
    if lacking := [box for box in points if box not in rules.boxes]:
        raise YatzyError(
            f"points names {lacking[0]}, which the card lacks: add it to boxes, or leave it out"
        )
    for key in ("joker", "yatzy_bonus"):
        if changes.get(key, getattr(rules, key)) != getattr(rules, key):
            raise YatzyError(f"{key} needs the yatzy box: add it to boxes, or leave {key} out")
    if changes.get("upper_bonus", "upper_goal" in changes) and not rules.upper_bonus:
        raise YatzyError(
            f"these upper boxes total at most {N_DICE * sum(rules.upper_faces)}, so the bonus "
            f"at {rules.upper_goal} is never earned: lower upper_goal"
        )
    return _shared(rules, label)


@functools.lru_cache(maxsize=64)
def _shared(rules: Rules, label: str) -> Rules:
    """One object for equal rules, so that their tables are built once."""
    return NAMED[_NAMES[rules]] if rules in _NAMES else rules
