"""Finds game records in files, JSON Lines and folders, one at a time and in flat memory."""

import hashlib
import io
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from yatzy_agents.evaluation.records import MAX_RECORD_BYTES, Record
from yatzy_env.errors import YatzyError
from yatzy_env.files import parse_json, read_json

LINES = (".jsonl", ".ndjson")
_PACKED = (".gz", ".zip", ".bz2", ".xz", ".zst", ".7z")
#: Where a record is from, and its data or else the `YatzyError` of why it has none.
Found = tuple[str, Any]


class Repeats:
    """Knows a record that comes again with the same `id`. Without one, equal games both count."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()

    def has(self, data: Any, record: Record) -> bool:
        if not isinstance(data, Mapping) or data.get("id") is None:
            return False
        key = hashlib.sha256(ascii((data["id"], record.players, record.steps)).encode()).digest()
        is_repeat = key[:12] in self._seen
        self._seen.add(key[:12])
        return is_repeat


def holds_many(path: Path) -> bool:
    """Whatever a file is called, it is JSON Lines if its first line is a whole value and more
    follows, and it is a list of records if it opens a list."""
    if path.is_dir() or path.suffix.lower() in (*LINES, *_PACKED):
        return True
    return path.is_file() and _shape(path) != "record"


def find_records(sources: Any) -> Iterator[Found]:
    """In one source or several: paths, or records. A file that is named twice is read once."""
    if isinstance(sources, str | os.PathLike | Record | Mapping):
        sources = [sources]
    seen = set[Path]()
    for number, source in enumerate(sources, 1):
        if not isinstance(source, str | os.PathLike):
            yield f"record {number}", source
            continue
        if not (path := Path(source)).exists():
            raise YatzyError(f"there is no file or folder {path}: check the path")
        for file in _files(path) if path.is_dir() else [path]:
            if not any(each in seen for each in (file.resolve(), *file.resolve().parents)):
                yield from _in_file(file)
        seen.add(path.resolve())


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            if name.lower().endswith((".json", *LINES, *_PACKED)) and not name.startswith("."):
                yield Path(parent, name)


def _opened(path: Path) -> io.TextIOWrapper:
    file = path.open("rb")
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors="replace")


def _shape(path: Path) -> str:
    try:
        with _opened(path) as file:
            first, *more = file.read(MAX_RECORD_BYTES + 2).strip().split("\n", 1)
    except OSError:
        return "record"  # whose reading tells why not
    is_named_lines = path.suffix.lower() in LINES
    if first.startswith("[") and not (is_named_lines and more and first.rstrip().endswith("]")):
        return "list"
    if is_named_lines:
        return "lines"
    is_whole = first.startswith("{") and first.rstrip().endswith("}")
    return "lines" if is_whole and more and more[0].lstrip().startswith("{") else "record"


def _in_file(path: Path) -> Iterator[Found]:
    try:
        if path.suffix.lower() in _PACKED:
            raise YatzyError("it is compressed: unpack it")
        if (shape := _shape(path)) == "lines":
            yield from _in_lines(path)
        elif shape == "list":
            records = read_json(
                path, "list of records (JSON Lines has no limit)", 32 * MAX_RECORD_BYTES
            )
            yield from ((f"{path}, record {n}", each) for n, each in enumerate(records, 1))
        else:
            yield str(path), read_json(path, "game record", MAX_RECORD_BYTES)
    except OSError as error:
        yield str(path), YatzyError(f"it cannot be read: {error.strerror}")
    except YatzyError as error:
        yield str(path), error


def _in_lines(path: Path) -> Iterator[Found]:
    with _opened(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES), ""), 1):
            if len(line) == MAX_RECORD_BYTES and not line.endswith("\n"):
                while line and not line.endswith("\n"):
                    line = file.readline(MAX_RECORD_BYTES)
                data = YatzyError(f"it is too long: the limit is {MAX_RECORD_BYTES:,} characters")
            elif line.strip("\ufeff\x1a \t\n"):
                data = _parsed(line)
            else:
                continue
            yield f"{path}, line {number}", data


def _parsed(line: str) -> Any:
    try:
        if "\ufffd" in line:
            raise YatzyError("it is not Unicode text: save it as UTF-8")
        return parse_json(line, "it")
    except YatzyError as error:
        return error
