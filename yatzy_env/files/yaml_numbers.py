"""Finds the numbers that YAML would misread, such as [1,024], which it takes for 1 and 24."""

import re
from typing import Any

from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from yatzy_env.errors import YatzyError, shown

_DIGITS_AND_COMMAS = re.compile(r"[-+]?\d+(,\d+)+(\.\d+)?([eE][-+]?\d+)?(?=[\s,\]}]|$)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_ONE_DIGIT_AND_THOUSANDS = re.compile(r"[1-9](,\d{3})+")
_THOUSANDS_WITH_A_POINT = re.compile(r"[1-9]\d{0,2}\.000")
_TEXT = "tag:yaml.org,2002:str"


def keep_numbers_as_typed(text: str, node: Any) -> None:
    """Make strings of `{steps: 1,000}` and `steps: 5.000`, as YAML does of `steps: 1,000`.

    What they mean depends on their setting. A list in which a comma may be part of a number is
    refused. `node` is the text's composed document, which is changed in place.
    """
    if isinstance(node, MappingNode):
        entries, read = [], 0  # the place in the text
        for key, value in node.value:
            if key.start_mark.index < read:
                continue  # digits after a comma, which YAML took for a key
            if node.flow_style and (number := _number_at(text, value)):
                value.tag, value.value, read = _TEXT, number[0], number.end()
            keep_numbers_as_typed(text, value)
            entries.append((key, value))
        node.value = entries
    elif isinstance(node, SequenceNode):
        if node.flow_style:
            _check_list(text, node.value)
        for item in node.value:
            keep_numbers_as_typed(text, item)
    elif _THOUSANDS_WITH_A_POINT.fullmatch(text, node.start_mark.index, node.end_mark.index):
        node.tag = _TEXT


def _number_at(text: str, node: Any) -> re.Match[str] | None:
    """The digits and commas that begin with this value and reach beyond it."""
    if not isinstance(node, ScalarNode):
        return None
    return _DIGITS_AND_COMMAS.match(text, node.start_mark.index)


def _check_list(text: str, items: list[Any]) -> None:
    has_spaces = any(text[item.start_mark.index - 1].isspace() for item in items[1:])
    checked = 0  # the place in the text
    for item in items:
        if item.start_mark.index < checked or not (number := _number_at(text, item)):
            continue
        typed, checked = number[0], number.end()
        if _may_be_one_number(typed, has_spaces):
            is_whole = _THOUSANDS.fullmatch(typed) or typed.count(",") > 1
            one = typed.replace(",", "_" if is_whole else ".")
            raise YatzyError(
                f"line {item.start_mark.line + 1}: {shown(typed)} may be one number or several: "
                f"write {one[:60]} for one, or put a space after each comma"
            )


def _may_be_one_number(typed: str, has_spaces: bool) -> bool:
    """[128,128] and [0,1,2] are lists. [1,024], [1,536] and [0,5, 0,9] may not be."""
    if re.search(r",0\d", typed) or _ONE_DIGIT_AND_THOUSANDS.fullmatch(typed):
        return True
    has_decimal_comma = typed.count(",") == 1 and "." not in typed
    return has_spaces and bool(has_decimal_comma or _THOUSANDS.fullmatch(typed))
