"""Finds the numbers that YAML would misread, such as [1,024], which it takes for 1 and 24."""

import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from yatzy_env.errors import YatzyError, shown

_DIGITS_AND_COMMAS = re.compile(r"[-+]?\d+(,\d+)+(\.\d+)?([eE][-+]?\d+)?(?=[\s,\]}]|$)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_ONE_DIGIT_AND_THOUSANDS = re.compile(r"[1-9](,\d{3})+")
_THOUSANDS_WITH_A_POINT = re.compile(r"[1-9]\d{0,2}\.000")
Span = tuple[int, int]


def with_numbers_quoted(text: str, root: Any) -> str:
    """The text, in which `{steps: 1,000}` and `steps: 5.000` are strings, as `steps: 1,000` is.

    What they mean depends on their setting. A list in which a comma may be part of a number is
    refused. `root` is the text's composed document.
    """
    spans = set(_misread(text, root))
    for start, end in sorted(spans, reverse=True):
        text = f'{text[:start]}"{text[start:end]}"{text[end:]}'
    return text


def _misread(text: str, node: Any) -> Iterator[Span]:
    if isinstance(node, MappingNode):
        for _, value in node.value:
            if node.flow_style and (number := _number_at(text, value)):
                yield number.span()
            else:
                yield from _misread(text, value)
    elif isinstance(node, SequenceNode):
        if node.flow_style:
            _check_list(text, node.value)
        for item in node.value:
            yield from _misread(text, item)
    elif isinstance(node, ScalarNode):
        span = node.start_mark.index, node.end_mark.index
        if _THOUSANDS_WITH_A_POINT.fullmatch(text, *span):
            yield span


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
