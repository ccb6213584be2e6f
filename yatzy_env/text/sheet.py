"""Reads a card's lines as they are typed, or copied from a printed sheet."""

from collections.abc import Mapping
from typing import Any

from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import Rules
from yatzy_env.values import folded, read_number

BONUSES = "yatzy_bonuses"
#: The lines that are no boxes, with their labels. All but the first only add other lines up.
_LINES = {
    BONUSES: "yatzy bonuses, yatzy bonus, bonus yatzy, bonus yatzys",
    "upper_bonus": "upper bonus, bonus, upper section bonus, پاداش",
    "upper_total": "upper total, total of upper section, upper section total, sum, subtotal",
    "lower_total": "lower total, total of lower section, lower section total",
    "total": "total, total score",
    "grand_total": "grand total",
}
_LINE_OF = {folded(label): line for line, labels in _LINES.items() for label in labels.split(", ")}
_STROKES = ("-", "–", "—", "/", "x", "X")  # which mean 0 on some sheets, and open on others


def read_lines(data: object, rules: Rules) -> dict[str, int]:
    """The numbers on a sheet, by box or line. Blank lines are left out."""
    if not isinstance(data, Mapping):
        raise YatzyError(f'a card must be an object like {{"ones": 3}}, not {shown(data)}')
    lines: dict[str, int | None] = {}
    for typed, value in data.items():
        name = typed if typed in rules.boxes else _line_named(typed, rules)
        if name in lines:
            raise YatzyError(f"duplicate key '{name}' in a card: give it once")
        if isinstance(value, str) and value.strip() in _STROKES:
            raise YatzyError(
                f"{name} is {shown(value)}: write 0 if it is struck out, or leave it blank if open"
            )
        is_blank = value is None or (isinstance(value, str) and not value.strip())
        lines[name] = held = None if is_blank else read_number(value, name)
        if held is not None and held < 0:
            raise YatzyError(f"{name} cannot hold {shown(held)}: leave it out if it is open")
    return {name: held for name, held in lines.items() if held is not None}


def bonus_count(written: int, rules: Rules) -> int:
    """A sheet gives the extra Yatzys' points, where a file gives their count."""
    is_points = written >= rules.n_boxes and rules.yatzy_bonus and not written % rules.yatzy_bonus
    return written // rules.yatzy_bonus if is_points else written


def check_sums(lines: Mapping[str, int], card: Any) -> None:
    """Refuse a sum that the boxes do not give. Sheets call several lines a total."""
    upper = [card.upper, card.upper + card.upper_bonus]
    lower = card.total - upper[1]
    sums = {
        "upper_bonus": [card.upper_bonus],
        "upper_total": upper,
        "lower_total": [lower],
        "total": [card.total, *upper, lower],
        "grand_total": [card.total],
    }
    for line, right in sums.items():
        if line in lines and lines[line] not in right:
            raise YatzyError(
                f"{line} says {shown(lines[line])}, but the boxes give {right[0]}: "
                "correct one of them, or leave that line out"
            )


def _line_named(typed: object, rules: Rules) -> str:
    line = _LINE_OF.get(folded(str(typed)[:100]))
    return line or rules.boxes[rules.box(typed)]
