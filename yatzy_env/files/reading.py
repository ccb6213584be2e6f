"""Reads text and JSON as people save them."""

import codecs
import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from yatzy_env.errors import YatzyError, shown

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What word processors and chat programs make of typed JSON.
_AS_TYPED = str.maketrans("“”„\u00a0\u202f،", '"""  ,', "\u200b\u200e\u200f\ufeff\x1a")


def read_bytes(path: Path, what: str, limit: int) -> bytes:
    """A file of at most `limit` bytes. The path "-" is standard input."""
    try:
        with (
            contextlib.nullcontext(sys.stdin.buffer)
            if str(path) == "-"
            else path.open("rb") as file
        ):
            data = file.read(limit + 1)
    except OSError as error:
        raise YatzyError(
            f"cannot read the {what} {path}: {error.strerror}; check the path"
        ) from None
    if len(data) > limit:
        raise YatzyError(f"{path} is too large for a {what}: the limit is {limit:,} bytes")
    return data


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a BOM, by the first four bytes."""
    bare = "utf-16-be" if data[:1] == b"\0" else "utf-16-le" if data[1:2] == b"\0" else "utf-8-sig"
    return next((name for bom, name in _BOMS if data.startswith(bom)), bare)


def decode_text(data: bytes, source: str) -> str:
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError:
        raise YatzyError(f"{source} is not Unicode text: save it as UTF-8") from None


def read_text(path: Path, what: str, limit: int) -> str:
    return decode_text(read_bytes(path, what, limit), f"the {what} {path}")


def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise YatzyError(f"duplicate key {shown(key)}: give it once")
        entries[key] = value
    return entries


def _as_written_then_as_meant(text: str) -> Iterator[str]:
    yield text
    digits = {ord(char): str(int(char)) for char in set(text) if char.isdecimal()}
    yield text.translate(_AS_TYPED).translate(digits)


def parse_json(text: str, source: str) -> Any:
    """JSON, also with Persian digits or curly quotes. A repeated key is refused."""
    failure = ""
    for attempt in _as_written_then_as_meant(text):
        try:
            return json.loads(attempt, object_pairs_hook=without_duplicates)
        except YatzyError as error:
            raise YatzyError(f"{source}: {error}") from None
        except json.JSONDecodeError as error:
            failure = (
                f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            )
        except (RecursionError, ValueError):
            failure = "it nests too deeply, or holds a huge number"
    raise YatzyError(f"{source} is not valid JSON: {failure if text.strip() else 'it is empty'}")


def read_json(path: Path, what: str, limit: int) -> Any:
    return parse_json(read_text(path, what, limit), f"the {what} {path}")


def check_version(data: Any, format_name: str, known: int, source: object) -> None:
    """Refuse stored data of another format, or from a later release."""
    if not isinstance(data, dict) or data.get("format") != format_name:
        raise YatzyError(
            f'{source} is not a {format_name} file: it lacks "format": "{format_name}"'
        )
    version = data.get("version")
    if str(version).removesuffix(".0") not in map(str, range(1, known + 1)):
        raise YatzyError(
            f"{source} has format version {shown(version)}, but this release reads up to "
            f"{known}: upgrade yatzy-env"
        )
