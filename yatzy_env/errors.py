"""The errors that name a user's mistake. The CLI prints them as one line."""

import difflib
import reprlib
from collections.abc import Iterable

_BRIEF = reprlib.Repr()  # a few lines of YAML can describe a list of billions
_BRIEF.maxlevel, _BRIEF.maxlist, _BRIEF.maxstring, _BRIEF.maxother = 2, 38, 200, 200


class YatzyError(ValueError):
    """Bad input. The message names the cause and the cure."""


class IllegalActionError(YatzyError):
    """An action that the rules do not allow in its position."""


class AgentError(YatzyError):
    """An agent raised, or answered with something other than one legal action a row."""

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


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The nearest choice as a question, or all of them when none is near."""
    choices = list(choices)
    near = difflib.get_close_matches(str(word)[:100], choices, n=1)
    return f"did you mean '{near[0]}'?" if near else f"choose from {', '.join(choices)}"


def one_of(name: str, value: object, choices: tuple[object, ...]) -> None:
    """Refuse an argument that is not among its choices."""
    if value not in choices:
        raise YatzyError(f"{name} must be {' or '.join(map(repr, choices))}, not {shown(value)}")
