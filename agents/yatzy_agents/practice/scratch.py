"""Temporary folders that the next command removes if their own was killed."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

from filelock import FileLock

Purpose = Literal["metrics", "snapshot"]
_LOCK = "lock"
_MARK = "was-locked"  # tells a folder whose owner has gone from one that is just being made


@contextlib.contextmanager
def scratch_folder(purpose: Purpose) -> Iterator[Path]:
    """The system releases its lock however this process ends."""
    with tempfile.TemporaryDirectory(prefix=f"yatzy-{purpose}-") as name:
        folder = Path(name)
        with FileLock(folder / _LOCK):
            (folder / _MARK).touch()
            yield folder


def remove_leftovers() -> None:
    for purpose in get_args(Purpose):
        for folder in Path(tempfile.gettempdir()).glob(f"yatzy-{purpose}-*"):
            with contextlib.suppress(OSError):  # it is in use, or another user's
                if (folder / _MARK).exists():
                    with FileLock(folder / _LOCK, timeout=0):
                        pass
                    shutil.rmtree(folder)
