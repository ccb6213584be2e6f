"""The settings that name files or hold objects: a user's code, opponents, and first weights.

A run holds their whole paths, so that it resumes from any folder.
"""

import itertools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from yatzy_agents.bots.user_code import Code, name_of_object, parts_of
from yatzy_agents.learners.opponents import labels
from yatzy_agents.learners.settings import CODE, CONFIGS, SELF
from yatzy_agents.players.loading import NAMES, is_users
from yatzy_agents.players.strengths import split_level

KEYS = (*CODE, "init")


def _split(source: str) -> tuple[str, str]:
    """The path, and what follows it: `:Name`, a level, or nothing."""
    path = parts_of(source)[0] if ".py:" in source else split_level(source)[0]
    return path, source.removeprefix(path)


def _each(settings: Mapping[str, Any], change: Callable[[str], Any]) -> dict[str, Any]:
    def changed(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(changed, value))
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        is_text = isinstance(value, str) and not isinstance(value, Code)
        is_name = not is_text or split_level(value)[0] in (*NAMES, SELF, "")
        return value if is_name else change(value)

    named = {key: changed(settings[key]) for key in KEYS if key in settings}
    if str(settings.get("learner")).lower() in CONFIGS:
        del named["learner"]
    return {**settings, **named}


def with_names(settings: Any, given: dict[str, Code]) -> Any:
    """A copy in which each function, class or agent is a `Code`, under a name such as <MyBot>.

    `given` gets those by name, and a stored name that it has becomes that `Code` again.
    """
    if type(settings) is dict:
        return {key: with_names(each, given) for key, each in settings.items()}
    if type(settings) in (list, tuple):
        return [with_names(each, given) for each in settings]
    if not (callable(settings) or hasattr(settings, "act") or hasattr(settings, "advance")):
        return given.get(settings, settings) if type(settings) is str else settings
    own = name_of_object(settings).strip("<>")
    names = (f"<{own}{f' {number}' * (number > 1)}>" for number in itertools.count(1))
    name = next(each for each in names if each not in given or given[each].given is settings)
    return given.setdefault(name, Code(name, "code", settings))


def as_code(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those settings that are a user's code, ready for one run to read its files anew."""
    folders: dict[Any, Any] = {}

    def coded(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [coded(key, each) for each in value]
        is_code = key in ("network", "reward") or str(value).startswith("<") or is_users(str(value))
        shared = None if key == "opponent" else folders  # each of those has modules of its own
        return Code(value, key, None, shared) if is_code and isinstance(value, str) else value

    return {key: coded(key, settings[key]) for key in CODE if settings.get(key)}


def located(settings: Mapping[str, Any], *folders: Path) -> dict[str, Any]:
    """With a whole path for each file that is in one of the folders, or else in the working one."""

    def whole(source: str) -> str:
        place, rest = _split(source)
        for path in (folder / os.path.expanduser(place) for folder in (*folders, Path())):  # noqa: PTH111
            if os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, it takes any text
                return f"{path.resolve()}{rest}"
        return source

    return _each(settings, whole)


def without_folders(settings: Mapping[str, Any]) -> dict[str, Any]:
    """For what leaves this machine, such as a robot's metadata."""
    return _each(settings, lambda source: labels([source])[0] if os.path.isabs(source) else source)  # noqa: PTH117


def has_moved(key: str, old: Any, new: Any) -> bool:
    """Whether a setting still names the same files: as they were, or gone to another folder."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return all(has_moved(key, *pair) for pair in zip(old, new, strict=True))
    if not (key in KEYS and isinstance(old, str) and isinstance(new, str)):
        return False
    is_gone = os.path.isabs(old) and not Path(_split(old)[0]).exists()  # noqa: PTH117
    is_elsewhere = is_gone and Path(old).name == Path(new).name
    return is_elsewhere or located({key: old}) == located({key: new})
