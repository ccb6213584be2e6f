"""Finds game records in files, JSON Lines and folders, one at a time and in flat memory."""

import dataclasses
import hashlib
import io
import itertools
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from yatzy_agents.evaluation.records import (
    MAX_RECORD_BYTES,
    Record,
    Replay,
    read_record,
    with_names,
)
from yatzy_agents.exact.solver import solution
from yatzy_env.errors import YatzyError, argument, shown
from yatzy_env.files import parse_json, read_json
from yatzy_env.rules import Rules, RulesLike

LINES = (".jsonl", ".ndjson")
_PACKED = (".gz", ".zip", ".bz2", ".xz", ".zst", ".7z")
#: Where a record is from, and its data or else the `YatzyError` of why it has none.
Found = tuple[str, Any]
Played = tuple[Record, Replay]
MOST_SKIPPED = 1000  # that are listed; all are counted
MOST_RULE_SETS = 8  # since each must be solved
_MOST_KEYS = 20
_AT_ONCE = 32  # records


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


class Archive:
    """Reads many records, and notes those that it skips. With `rules`, it skips those of others."""

    def __init__(self, sources: Any, rules: RulesLike) -> None:
        self._sources, self._only = sources, None if rules is None else Rules.named(rules)
        self._counts = Counter[Rules]()  # in the order in which they came
        self._skipped, self._skipped_count = list[dict[str, str]](), 0
        self._ignored, self._repeats = set[str](), Repeats()

    def batches(self) -> Iterator[tuple[Rules, list[Played]]]:
        """The good records, with the rules that those of a batch share."""
        records = self._good_records()
        while batch := list(itertools.islice(records, _AT_ONCE)):
            for rules in self._counts:
                if own := [each for each in batch if each[0].rules == rules]:
                    yield rules, own
        if not self._counts:
            why = "give .json or .jsonl files"
            if self._skipped:
                why = "{source}: {reason}".format(**self._skipped[0])
            raise YatzyError(f"found no game record to review; {why}")

    def _good_records(self) -> Iterator[Played]:
        for source, data in find_records(self._sources):
            try:
                yield self._read(data)
            except YatzyError as error:
                known_as = data.get("id") if isinstance(data, Mapping) else None
                where = source if known_as is None else f"{source} (id {shown(known_as)})"
                if len(self._skipped) < MOST_SKIPPED:
                    self._skipped.append({"source": where, "reason": str(error)})
                self._skipped_count += 1

    def _read(self, data: Any) -> Played:
        if isinstance(data, YatzyError):
            raise data
        ignored: set[str] = set()
        record, replay = read_record(with_names(data), "it", self._only, ignored)
        if self._repeats.has(data, record):
            raise YatzyError("it repeats an earlier record, with the same id")
        self._count(record.rules)
        self._ignored |= ignored if len(self._ignored) < _MOST_KEYS else set()
        return record, replay

    def _count(self, rules: Rules) -> None:
        if rules not in self._counts:
            if len(self._counts) == MOST_RULE_SETS:
                raise YatzyError(
                    f"a review takes up to {MOST_RULE_SETS} rule sets, and {rules} would be one "
                    f"more: choose it with {argument('rules')}"
                )
            if str(rules) in map(str, self._counts):  # the rules changed, but not their name
                rules = dataclasses.replace(rules, label="")
        self._counts[rules] += 1

    def around(self, figures: dict[str, Any]) -> dict[str, Any]:
        """A review's JSON: its figures, and what was read. `rules` are those of the first."""
        sets = [
            {"rules": rules.stored(), "optimum": solution(rules).expected_score, "records": count}
            for rules, count in self._counts.items()
        ]
        return {
            "records": self._counts.total(),
            "rules": sets[0]["rules"],
            "optimum": sets[0]["optimum"],
            "rule_sets": sets,
            **figures,
            "skipped": self._skipped,
            "skipped_count": self._skipped_count,
            "ignored_keys": sorted(self._ignored)[:_MOST_KEYS],
        }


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
