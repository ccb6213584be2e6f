"""The files of an SQLite database: their folder, a backup, and a snapshot to read from."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

from yatzy_env.errors import YatzyError
from yatzy_env.files import unused_paths
from yatzy_env.files.writing import flush_folder

_WAL_HEADER_BYTES = 32
_SNAPSHOT_ATTEMPTS = 50


def flush_every_commit(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # a plain flush on macOS stops at the drive's cache


def make_folder(folder: Path) -> None:
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for each in missing:
        flush_folder(each.parent)


def back_up(path: Path, version: int) -> Path:
    """Copy the database to a new file beside it. The caller holds its write lock, so nothing
    changes it meanwhile, and an unfinished copy can only be that of a process that was killed."""
    unfinished = path.with_name(f"{path.name}.unfinished-backup")
    try:
        unfinished.unlink(missing_ok=True)
        unfinished.touch(path.stat().st_mode & 0o777)
        with (
            contextlib.closing(sqlite3.connect(path)) as source,
            contextlib.closing(sqlite3.connect(unfinished)) as target,
        ):
            target.execute("PRAGMA journal_mode = OFF")
            flush_every_commit(target)
            source.backup(target)
        names = f"{path.stem}-version-{version}-backup-{{}}{path.suffix}"
        backup = unfinished.rename(next(unused_paths(path.parent, names)))
    finally:
        unfinished.unlink(missing_ok=True)
    flush_folder(path.parent)
    return backup


def snapshot(path: Path, folder: Path) -> Path:
    """Copy the database into `folder` without opening it in SQLite, whose readers write too.

    A server may be using it. Whatever that server writes to the main file is also in its
    write-ahead log (WAL), which only grows until it is restarted under a new header. So the file
    and then the WAL make a consistent copy, if the header is the same before and after.
    """
    path, copy = path.resolve(), folder / path.name
    for _ in range(_SNAPSHOT_ATTEMPTS):
        before = _generation(path)
        shutil.copyfile(path, copy)
        for suffix in ("-wal", "-journal"):
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
        if _generation(path) == before:
            return copy
    raise YatzyError(f"{path} changes too fast to be copied: stop its server, and try again")


def _generation(path: Path) -> bytes | tuple[int, int]:
    """The WAL's header, or without one the main file's time and size."""
    with contextlib.suppress(FileNotFoundError), Path(f"{path}-wal").open("rb") as wal:
        if header := wal.read(_WAL_HEADER_BYTES):
            return header
    status = path.stat()
    return status.st_mtime_ns, status.st_size
