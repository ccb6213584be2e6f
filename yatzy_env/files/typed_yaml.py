"""Reads YAML as people type it: with tabs, curly quotes, and commas in numbers."""

import contextlib
import re
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.parser import ParserError
from ruamel.yaml.scanner import ScannerError

from yatzy_env.errors import YatzyError
from yatzy_env.files.yaml_numbers import with_numbers_quoted

_MOST_YAML_VALUES = 100_000
_TAB_WIDTHS = (2, 4, 8)
_INDENT = re.compile(r"[ \t]*(?=[^\s#])")
# What word processors and chat programs make of typed YAML.
_YAML_AS_TYPED = str.maketrans("\u00a0“”‘’", " \"\"''", "\ufeff\u200b\x1a")


def parse(text: str, source: object) -> Any:
    text = text.translate(_YAML_AS_TYPED)
    if (line := _tab_among_spaces(text)) is None:
        return _loaded(text.expandtabs(_TAB_WIDTHS[0]), source)
    readings = []
    for width in _TAB_WIDTHS:
        with contextlib.suppress(_BadSyntax):
            readings.append(_loaded(text.expandtabs(width), source))
    if not readings or any(repr(each) != repr(readings[0]) for each in readings):
        raise YatzyError(f"{source} has a tab at line {line}: indent that line with spaces")
    return readings[0]


def _tab_among_spaces(text: str) -> int | None:
    """The first line that a tab indents, unless all is indented with tabs, from the margin."""
    matches = {number: _INDENT.match(line) for number, line in enumerate(text.splitlines(), 1)}
    indents = {number: match[0] for number, match in matches.items() if match}
    tabbed = [number for number, indent in indents.items() if "\t" in indent]
    has_spaces = any(" " in indent for indent in indents.values())
    return tabbed[0] if tabbed and (has_spaces or tabbed[0] == min(indents)) else None


class _BadSyntax(YatzyError):
    """A fault that another width of the tabs might mend."""


def _loaded(text: str, source: object) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            root = YAML(typ="safe", pure=True).compose(text)
            _check_aliases(root)
            return YAML(typ="safe", pure=True).load(with_numbers_quoted(text, root))
    except YatzyError as error:
        raise YatzyError(f"{source}, {error}") from None
    except MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        kind = _BadSyntax if isinstance(error, ScannerError | ParserError) else YatzyError
        raise kind(f"{source} is not valid YAML{line}: {error.problem}") from None
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        raise YatzyError(f"{source} is not valid YAML: {str(error).splitlines()[0]}") from None


def _check_aliases(root: Any) -> None:
    """A few lines of aliases can stand for billions of values, or for a value within itself."""
    waiting, count = [root], 0
    while waiting:
        node = waiting.pop()
        inner = node if isinstance(node, tuple) else getattr(node, "value", None)
        if isinstance(inner, list | tuple):
            waiting += inner
            if (count := count + len(inner)) > _MOST_YAML_VALUES:
                raise ValueError(f"its aliases stand for over {_MOST_YAML_VALUES:,} values")
