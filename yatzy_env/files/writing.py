"""Writes files whole or not at all."""

import contextlib
import errno
import itertools
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from yatzy_env.errors import YatzyError, for_caller
from yatzy_env.files.scratch import scratch_in

_WAITS = (0.01, 0.03, 0.1, 0.3, 0.6, 1)


def check_writable(path: Path, replace: bool = True) -> None:
    """Fail now, rather than after long work, if `atomic` could not write `path`."""
    if path.is_dir():
        raise YatzyError(f"cannot write {path}: it is a folder; name a file")
    if not replace:
        _check_absent(path)
    with scratch_beside(path) as scratch:
        scratch.touch()


def _check_absent(path: Path) -> None:
    if os.path.lexists(path):
        cure = for_caller(
            "with `out`, or pass replace=True", f"with --out, or give --out {path} to replace it"
        )
        raise YatzyError(f"{path} exists: name another file {cure}")


@contextlib.contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A temporary path for the work on `path`. A failure to write is told as one of `path`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_in(path.parent) as scratch:
            yield scratch
    except OSError as error:
        cure = "make room, and try again" if error.errno == errno.ENOSPC else "choose another place"
        raise YatzyError(f"cannot write {path}: {error.strerror}; {cure}") from None


@contextlib.contextmanager
def atomic(path: Path, replace: bool = True) -> Iterator[Any]:
    """A binary file that takes the name `path` only once it is whole and on the disk.

    `replace` is false for a default name, which the user never chose to have replaced.
    """
    with scratch_beside(path) as scratch:
        with scratch.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not replace:
            _check_absent(path)
        _replace(path, scratch)
        flush_folder(path.parent)


def _replace(path: Path, scratch: Path) -> None:
    """Windows refuses while another program, such as a virus scanner, holds the file."""
    for seconds in _WAITS:
        with contextlib.suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(seconds)
    scratch.replace(path)


def flush_folder(folder: Path) -> None:
    """Makes a rename survive a power cut. Windows and some network disks have no such call."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as file:
        file.write(text.encode(errors="replace"))


def write_json(path: Path, data: Any) -> None:
    write_text(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def unused_paths(folder: Path, pattern: str) -> Iterator[Path]:
    """The paths that a pattern gives for 1, 2, and so on, less those that exist."""
    paths = (folder / pattern.format(number) for number in itertools.count(1))
    return (path for path in paths if not path.exists())
