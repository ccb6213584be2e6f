"""Notes the files that a Python bot reads, such as weights or a late import, so a change shows."""

import hashlib
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from yatzy_agents.bots.imports import is_users_file
from yatzy_env.cache import cache_folder

_MOST_FILES = 1000


def digest_of(path: str) -> str | None:
    """None for anything but a readable file."""
    try:
        if not Path(path).is_file():
            return None
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None


class DataFiles:
    """Watches this process from now on. It does not see a file that compiled code opens."""

    def __init__(self) -> None:
        folders = (cache_folder(), "/proc", "/sys")
        self._not_its_own = tuple(f"{folder}{os.sep}" for folder in folders if folder)
        self._seen: set[str] = set()
        self._new: dict[str, str | None] = {}
        sys.addaudithook(self._note)

    def take_new(self, apart_from: Collection[str]) -> dict[str, str | None]:
        """By path, the digest that each file had when the bot first opened it."""
        new, self._new = self._new, {}
        return {path: digest for path, digest in new.items() if path not in apart_from}

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or len(self._seen) >= _MOST_FILES:
            return
        path, flags = os.path.abspath(os.fsdecode(arguments[0])), arguments[2]  # noqa: PTH100
        is_known = path in self._seen or path.startswith(self._not_its_own) or path.endswith(".pyc")
        is_known = is_known or arguments[0] in sys.path  # which Python tries as archives
        if not (is_known or flags & (os.O_WRONLY | os.O_RDWR)) and is_users_file(path):
            self._seen.add(path)  # first, since the digest opens it too
            self._new[path] = digest_of(path)
