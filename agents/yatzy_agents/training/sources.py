"""The settings that name files: a user's code, opponents, and weights to start from.

A run holds their whole paths, so that it resumes from any folder.
"""

import hashlib
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from yatzy_agents.learners.opponents import labels
from yatzy_agents.learners.settings import CONFIGS, SELF, LearnerConfig
from yatzy_agents.players import NAMES
from yatzy_agents.players.strengths import split_level

_CODE = ("learner", "network", "reward")
KEYS = (*_CODE, "opponent", "init")
_IN_FILE = re.compile(r"(.*\.py)(:[\w.]+)", re.DOTALL)


def _split(source: str) -> tuple[str, str]:
    """The path, and what follows it: `:Name`, a level, or nothing."""
    path = match[1] if (match := _IN_FILE.fullmatch(source)) else split_level(source)[0]
    return path, source.removeprefix(path)


def _each(settings: Mapping[str, Any], change: Callable[[str], Any]) -> dict[str, Any]:
    def changed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(changed, value))
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        is_name = not isinstance(value, str) or split_level(value)[0] in (*NAMES, SELF, "")
        return value if is_name else change(value)

    named = {key: changed(settings[key]) for key in KEYS if key in settings}
    if str(settings.get("learner")).lower() in CONFIGS:
        del named["learner"]
    return {**settings, **named}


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
    return located({key: old}) == located({key: new}) or (
        is_gone and Path(old).name == Path(new).name
    )


def learns_with_users_code(config: LearnerConfig) -> bool:
    """Whether the learner, the network or the reward is a user's."""
    return any(getattr(config, key, None) not in (None, *CONFIGS) for key in _CODE)


def needs_main_script(config: LearnerConfig) -> bool:
    """Whether it names something in the running script, which no other process can import."""
    names = [getattr(config, key, None) for key in _CODE] + getattr(config, "opponents", [])
    return any(str(name).startswith("__main__:") for name in names)


def missing_code(settings: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The settings that name a file of code which does not exist, with their values."""
    named = [(key, str(settings.get(key))) for key in _CODE]
    return [
        (key, each) for key, each in named if ".py:" in each and not Path(_split(each)[0]).exists()
    ]


def fingerprints(settings: Mapping[str, Any]) -> dict[str, str]:
    """A short hash of each file of code that the settings name, by its setting."""
    found = {}
    for key in _CODE:
        place = str(settings.get(key)).rpartition(":")[0]
        path = Path(place if place.endswith(".py") else f"{place.replace('.', '/')}.py")
        if place and path.is_file():
            found[key] = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
    return found
