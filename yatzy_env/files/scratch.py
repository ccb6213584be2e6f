"""Temporary files and folders that outlast a killed process only until the next one comes.

Each has a lock file beside it, which its process holds. The system frees the lock of a process
that dies, so one that can be taken marks a leftover.
"""

import contextlib
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

_LOCK_NAME = re.compile(r"\.yatzy-[0-9a-f]{16}\.lock")
_NAMES_PER_USE = 100  # a larger folder is listed less often, so that filling it takes linear time
_uses_until_listing: dict[Path, int] = {}


@contextlib.contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A free path in `folder`, for a file or a folder, which is removed afterwards."""
    from filelock import lock_descriptor

    _remove_leftovers(folder.absolute())
    lock = folder / f".yatzy-{secrets.token_hex(8)}.lock"
    try:
        with lock.open("xb") as held:
            with contextlib.suppress(OSError):  # where nobody can lock, nobody removes it either
                lock_descriptor(held.fileno())
            yield lock.with_suffix(".tmp")
    finally:
        with contextlib.suppress(OSError):
            _remove_contents(lock)
            lock.unlink()  # last, so that what cannot be removed now is found again


def _remove_leftovers(folder: Path) -> None:
    from filelock import lock_descriptor

    if uses := _uses_until_listing.pop(folder, 0):
        _uses_until_listing[folder] = uses - 1
        return
    names = []
    with contextlib.suppress(PermissionError):
        names = os.listdir(folder)  # noqa: PTH208 - a Path for each name would be slow
    if len(names) > _NAMES_PER_USE:
        _uses_until_listing[folder] = len(names) // _NAMES_PER_USE
    for lock in (folder / name for name in names if _LOCK_NAME.fullmatch(name)):
        with contextlib.suppress(OSError):
            with lock.open("r+b") as file:
                if not lock_descriptor(file.fileno(), blocking=False):
                    continue
                _remove_contents(lock)
            lock.unlink()


def _remove_contents(lock: Path) -> None:
    path = lock.with_suffix(".tmp")
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
