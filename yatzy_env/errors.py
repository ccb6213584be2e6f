"""The errors that name a user's mistake. The CLI prints them as one line."""

import itertools
import linecache
import os
import re
import reprlib
import traceback
from collections.abc import Callable, Iterable, Iterator

_BRIEF = reprlib.Repr()  # a few lines of YAML can describe a list of billions
_BRIEF.maxlevel, _BRIEF.maxlist, _BRIEF.maxstring, _BRIEF.maxother = 2, 38, 200, 200
_LOOK_ALIKES = str.maketrans("0", "o")
_SHORT_WORD, _LONG_WORD = 4, 6  # letters


class YatzyError(ValueError):
    """Bad input. The message names the cause and the cure."""

    @property
    def _render_traceback_(self) -> Callable[[], list[str]]:
        """A notebook shows only the lines of its own cells, unless YATZY_TRACEBACK is set."""
        if os.environ.get("YATZY_TRACEBACK"):
            raise AttributeError
        return lambda: [*_lines_of_cells(self), f"{type(self).__name__}: {self}"]


def _lines_of_cells(error: BaseException) -> Iterator[str]:
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__":
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            yield f"line {number} of its cell: {line}"
    if error.__cause__:
        yield from _lines_of_cells(error.__cause__)


class IllegalActionError(YatzyError):
    """An action that the rules do not allow in its position."""


class AgentError(YatzyError):
    """An agent failed to load, raised, or did not answer each row with one legal action."""

    agent: str | None = None

    def by(self, agent: str) -> "AgentError":
        self.agent = agent
        return self


def shown(value: object, limit: int = 60) -> str:
    """A value as a message quotes it: on one line, and never long."""
    try:
        text = _BRIEF.repr(value)
    except ValueError:  # an integer of thousands of digits
        return "a huge number"
    return text if len(text) <= limit else text[: limit - 3] + "..."


def for_caller(python: str, command: str) -> str:
    """One of two wordings. A command sets the variable, which its workers inherit."""
    return command if "YATZY_IN_COMMAND" in os.environ else python


def argument(name: str, switch: bool | None = None) -> str:
    """As its caller writes it: `time_limit` or --time-limit, isolate=False or --no-isolate."""
    flag = "--" + "no-" * (switch is False) + name.replace("_", "-")
    return for_caller(f"`{name}`" if switch is None else f"{name}={switch}", flag)


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The one choice that a word misspells, as a question, or else all of the choices.

    Mere likeness is not enough: `n_layers` is like `layers`, and means something else.
    """
    choices, typed = list(choices), _words(str(word)[:100])
    meant = [each for each in choices if "".join(_words(each)) == "".join(typed)]
    meant = meant or [each for each in choices if _has_one_typo(typed, _words(each))]
    return f"did you mean '{meant[0]}'?" if len(meant) == 1 else f"choose from {', '.join(choices)}"


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold().translate(_LOOK_ALIKES))


def _has_one_typo(typed: list[str], right: list[str]) -> bool:
    if len(typed) != len(right):
        return False
    differing = [pair for pair in zip(typed, right, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_typo(*differing[0])


def _is_typo(typed: str, right: str) -> bool:
    """Another letter makes another word of a short one, as with `seed` and `speed`."""
    if not (typed.isalpha() and right.isalpha()):
        return False
    places = range(1, len(right))
    typos = {right[: i - 1] + right[i] + right[i - 1] + right[i + 1 :] for i in places}  # swapped
    if len(right) >= _SHORT_WORD:
        typos |= {right[:i] + right[i + 1 :] for i in places}  # left out
        typos |= {right[:i] + right[i] + right[i:] for i in places}  # doubled
    if len(right) >= _LONG_WORD:
        for letter, i in itertools.product(set(typed), range(1, len(right) + 1)):
            typos |= {right[:i] + letter + right[i:], right[:i] + letter + right[i + 1 :]}
    return typed in typos


def one_of(name: str, value: object, choices: tuple[object, ...]) -> None:
    """Refuse an argument that is not among its choices."""
    if value not in choices:
        raise YatzyError(f"{name} must be {' or '.join(map(repr, choices))}, not {shown(value)}")
