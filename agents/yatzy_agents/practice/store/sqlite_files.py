"""The files of an SQLite database: their folder, a backup, a restore, and a snapshot."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

from yatzy_env.files import unused_paths
from yatzy_env.files.writing import flush_folder

_WAL_HEADER_BYTES = 32


def flush_every_commit(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # a plain flush on macOS stops at the drive's cache


def make_folder(folder: Path) -> None:
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for each in missing:
        flush_folder(each.parent)


def back_up(source: sqlite3.Connection, path: Path, label: str) -> Path:
    """Copy `source` to a new file beside the database. The caller holds its write lock, so nothing
    changes it meanwhile, and an unfinished copy can only be that of a process that was killed."""
    unfinished = path.with_name(f"{path.name}.unfinished-backup")
    try:
        unfinished.unlink(missing_ok=True)
        unfinished.touch(path.stat().st_mode & 0o777 if path.exists() else 0o644)
        with contextlib.closing(sqlite3.connect(unfinished)) as target:
            target.execute("PRAGMA journal_mode = OFF")
            flush_every_commit(target)
            source.backup(target)
        names = f"{path.stem}-{label}-backup-{{}}{path.suffix}"
        backup = unfinished.rename(next(unused_paths(path.parent, names)))
    finally:
        unfinished.unlink(missing_ok=True)
    flush_folder(path.parent)
    return backup


def overwrite(path: Path, source: sqlite3.Connection) -> Path | None:
    """Make the database a copy of `source`, all at once. Returns where the old one is kept.

    It fails with SQLITE_BUSY while a server has the database open, even an idle one.
    """
    try:
        if path.exists() and path.stat().st_size:  # SQLite would delete an empty file's WAL
            with contextlib.closing(sqlite3.connect(path, timeout=0)) as target:
                target.execute("PRAGMA locking_mode = EXCLUSIVE")  # so the lock lasts until closing
                flush_every_commit(target)
                target.executescript("BEGIN EXCLUSIVE; COMMIT")
                kept = back_up(target, path, "replaced")
                target.execute("PRAGMA journal_mode = DELETE")  # a WAL takes only its own page size
                source.backup(target)
                return kept
    except sqlite3.Error as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise
    # SQLite cannot open what is there, so its files are set aside as they are.
    new = back_up(source, path, "restored")
    aside = next(unused_paths(path.parent, f"{path.stem}-damaged-{{}}"))
    for suffix in ("-wal", "-shm", "-journal", ""):
        if (file := Path(f"{path}{suffix}")).exists():
            make_folder(aside)
            file.rename(aside / file.name)
    new.rename(path)
    flush_folder(path.parent)
    return aside if aside.exists() else None


def snapshot(path: Path, folder: Path) -> Path:
    """Copy the database into `folder`, and change none of its files. A server may be using it.

    Even SQLite's readers make files beside a database, so it is first copied as files. Whatever a
    server writes to the main file is also in its write-ahead log (WAL), which only grows until it
    is restarted under a new header. So the file and then the WAL make a consistent copy, if the
    header is the same before and after. If it is not, a server has already made those files, and
    SQLite can read beside it.
    """
    path = path.resolve()
    before, copy = _generation(path), folder / path.name
    shutil.copyfile(path, copy)
    for suffix in ("-wal", "-journal"):
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    if _generation(path) != before:
        for suffix in ("", "-wal", "-journal"):
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
        with (
            contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as source,
            contextlib.closing(sqlite3.connect(copy)) as target,
        ):
            target.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            source.backup(target)
    return copy


def _generation(path: Path) -> bytes | tuple[int, int]:
    """The WAL's header, or without one the main file's time and size."""
    with contextlib.suppress(FileNotFoundError), Path(f"{path}-wal").open("rb") as wal:
        if header := wal.read(_WAL_HEADER_BYTES):
            return header
    status = path.stat()
    return status.st_mtime_ns, status.st_size
