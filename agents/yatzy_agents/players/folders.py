"""Reads a folder as a whole class of bots."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from yatzy_agents.bots.user_code import BOT_FILE
from yatzy_agents.players.loading import NAMES, ROBOT_FILE
from yatzy_env.errors import YatzyError

_OF_A_RUN = (ROBOT_FILE, "run.json", "sweep.json")


def is_class(agent: Any) -> bool:
    """A run's folder is one agent, and a name wins over a folder."""
    if not isinstance(agent, str | os.PathLike) or agent in NAMES or not os.path.isdir(agent):  # noqa: PTH112
        return False
    return not any(Path(agent, name).exists() for name in _OF_A_RUN)


def _is_entry(path: Path) -> bool:
    """A folder of Python files with no bot.py is entered too, so that it forfeits in the open."""
    if not path.is_dir():
        return path.suffix in (".py", ".onnx")
    return any(path.glob("*.py")) or any(path.glob(f"*/{BOT_FILE}")) or (path / ROBOT_FILE).exists()


def _contents(agents: Sequence[Any]) -> dict[int, list[Path]]:
    """What each class holds, by its place. Several folders with a bot.py are a bot each."""
    folders = {place: Path(each) for place, each in enumerate(agents) if is_class(each)}
    singles = [place for place, folder in folders.items() if (folder / BOT_FILE).exists()]
    return {
        place: [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "_"))]
        for place, folder in folders.items()
        if place not in singles or len(singles) == 1
    }


def passed_over(agents: Sequence[Any]) -> list[Path]:
    """What the classes hold that is no bot."""
    return [path for paths in _contents(agents).values() for path in paths if not _is_entry(path)]


def with_classes(agents: Sequence[Any]) -> list[Any]:
    """Each folder gives way to a name and a path for each of its bots."""
    classes = {place: list(filter(_is_entry, paths)) for place, paths in _contents(agents).items()}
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
