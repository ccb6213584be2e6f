"""Notes the data files that a Python bot reads, such as its weights, so that a change shows."""

import hashlib
import os
import sys
from pathlib import Path
from typing import Any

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
        folders = (sys.prefix, sys.base_prefix, cache_folder(), "/proc", "/sys")
        self._not_its_own = tuple(f"{folder}{os.sep}" for folder in folders if folder)
        self._seen: set[str] = set()
        self._new: dict[str, str | None] = {}
        sys.addaudithook(self._note)

    def take_new(self) -> dict[str, str | None]:
        """By path, the digest that each file had when the bot first opened it."""
        new, self._new = self._new, {}
        return new

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or len(self._seen) >= _MOST_FILES:
            return
        path, flags = os.path.abspath(os.fsdecode(arguments[0])), arguments[2]  # noqa: PTH100
        is_data = not (path.startswith(self._not_its_own) or path.endswith((".py", ".pyc")))
        if is_data and not flags & (os.O_WRONLY | os.O_RDWR) and path not in self._seen:
            self._seen.add(path)  # first, since the digest opens it too
            self._new[path] = digest_of(path)
