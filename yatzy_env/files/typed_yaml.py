"""Reads YAML as people type it: with tabs, curly quotes, and commas in numbers."""

import re
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from yatzy_env.errors import YatzyError
from yatzy_env.files.yaml_numbers import keep_numbers_as_typed

_MOST_YAML_VALUES = 100_000
_INDENT = re.compile(r"[ \t]*(?=[^\s#])")
_OPENS_A_SECTION = re.compile(r"[^#]*:\s*(#|$)")
# What word processors and chat programs make of typed YAML.
_YAML_AS_TYPED = str.maketrans("\u00a0“”‘’", " \"\"''", "\ufeff\u200b\x1a")


def parse(text: str, source: object) -> Any:
    text = _without_tabs(text.translate(_YAML_AS_TYPED), source)
    yaml = YAML(typ="safe", pure=True)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if (root := yaml.compose(text)) is None:
                return None
            _check_aliases(root)
            keep_numbers_as_typed(text, root)
            return yaml.constructor.construct_document(root)
    except YatzyError as error:
        raise YatzyError(f"{source}, {error}") from None
    except MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cure = "; put text with a colon in quotes, and indent like keys alike"
        cure *= "mapping values" in str(error.problem)
        raise YatzyError(f"{source} is not valid YAML{line}: {error.problem}{cure}") from None
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        raise YatzyError(f"{source} is not valid YAML: {str(error).splitlines()[0]}") from None


def _without_tabs(text: str, source: object) -> str:
    """A tab among spaces is refused, unless the text has only one depth that it can stand for."""
    lines = dict(enumerate(text.splitlines(), 1))
    indents = {number: found[0] for number, line in lines.items() if (found := _INDENT.match(line))}
    tabbed = [number for number, indent in indents.items() if "\t" in indent]
    spaced = {indent for indent in indents.values() if " " in indent}
    nests = any(indent and _OPENS_A_SECTION.match(lines[n]) for n, indent in indents.items())
    if tabbed:
        is_stray = tabbed[0] == min(indents) and "" in indents.values()
        if is_stray or (spaced and (nests or len(spaced) > 1)):
            raise YatzyError(
                f"{source} has a tab at line {tabbed[0]}: indent that line with spaces"
            )
    return text.expandtabs(min(map(len, spaced), default=2))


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
