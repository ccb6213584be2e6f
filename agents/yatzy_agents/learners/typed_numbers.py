"""Reads a setting's number as people type it, such as 1,000,000."""

import re
from typing import Any

_SEPARATORS = "[,' \u202f٬]"
_GROUPED = re.compile(rf"(?!0)\d{{1,3}}({_SEPARATORS}\d{{3}})+")
_GROUPED_BY_POINTS = re.compile(r"(?!0)\d{1,3}(\.\d{3})+")
_DECIMAL_COMMA = re.compile(r"\d*,\d+([eE][-+]?\d+)?")


def _no_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


def whole_number(value: Any) -> Any:
    """What is no number of these forms is left for the setting's own check."""
    if not isinstance(value, str):
        return _no_bool(value)
    if _GROUPED.fullmatch(value) or value.isdecimal():
        return int(re.sub(_SEPARATORS, "", value))
    if _GROUPED_BY_POINTS.fullmatch(value):
        raise ValueError(f"it should be a whole number, such as {value.replace('.', '_')}")
    return value


def any_number(value: Any) -> Any:
    """Where a fraction would do, 1,500 may be a thousand times as much as was meant."""
    if not isinstance(value, str):
        return _no_bool(value)
    if _DECIMAL_COMMA.fullmatch(value):
        whole = f" or {value.replace(',', '_')}" if _GROUPED.fullmatch(value) else ""
        raise ValueError(f"write it without a comma, as {value.replace(',', '.')}{whole}")
    return whole_number(value) if _GROUPED.fullmatch(value) else value
