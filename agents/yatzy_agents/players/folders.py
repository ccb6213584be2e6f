"""Reads a folder as a whole class of bots."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from yatzy_agents.players.loading import NAMES, ROBOT_FILE
from yatzy_agents.players.user_code import BOT_FILE
from yatzy_env.errors import YatzyError

_OF_A_RUN = (ROBOT_FILE, "run.json", "sweep.json")


def is_class(agent: Any) -> bool:
    """A run's folder is one agent, and a name wins over a folder."""
    if not isinstance(agent, str | os.PathLike) or agent in NAMES or not os.path.isdir(agent):  # noqa: PTH112
        return False
    return not any(Path(agent, name).exists() for name in _OF_A_RUN)


def _entries(folder: Path) -> list[Path]:
    """A folder of Python files with no bot.py is entered too, so that it forfeits in the open."""
    return [
        path
        for path in sorted(folder.iterdir())
        if not path.name.startswith((".", "_"))
        and (
            any(path.glob("*.py")) or (path / ROBOT_FILE).exists()
            if path.is_dir()
            else path.suffix in (".py", ".onnx")
        )
    ]


def with_classes(agents: Sequence[Any]) -> list[Any]:
    """Each folder gives way to a name and a path for each of its bots."""
    classes = {place: _entries(Path(each)) for place, each in enumerate(agents) if is_class(each)}
    for place, paths in classes.items():
        if not paths:
            raise YatzyError(f"{agents[place]} holds no bot: each is NAME.py or NAME/{BOT_FILE}")
    short = {
        path: path.name if path.is_dir() else path.stem
        for each in classes.values()
        for path in each
    }
    taken = Counter([*short.values(), *(each for each in agents if isinstance(each, str))])
    entered: list[Any] = []
    for place, agent in enumerate(agents):
        if place not in classes:
            entered.append(agent)
        for path in classes.get(place, ()):
            entered.append((short[path] if taken[short[path]] == 1 else str(path), path))
    return entered
