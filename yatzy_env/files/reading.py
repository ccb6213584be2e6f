"""Reads text and JSON as people save them."""

import contextlib
import json
import re
import sys
from pathlib import Path
from typing import Any

from yatzy_env.errors import YatzyError, shown

# What word processors and chat programs make of the marks between JSON's values.
_AS_TYPED = str.maketrans("\u00a0\u202f،", "  ,", "\u200b\u200e\u200f\ufeff\x1a")
_JSON_PIECE = re.compile(
    r"""(?P<proper> (?: " (?: [^"\\]++ | \\. )*+ "? | [^"\x1a\x80-\U0010ffff]++ )++ )
      | [“”„] (?P<quoted> (?: [^"“”„\\]++ | \\. )*+ ) ["“”„]?
      | .""",
    re.VERBOSE | re.DOTALL,
)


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


def decode_text(data: bytes, source: str) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a BOM."""
    try:
        return data.decode(json.detect_encoding(data))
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


def _as_meant(piece: re.Match[str]) -> str:
    """What a string holds stays as it is."""
    if piece["proper"]:
        return piece[0]
    if piece["quoted"] is not None:
        return f'"{piece["quoted"]}"'
    return str(int(piece[0])) if piece[0].isdecimal() else piece[0].translate(_AS_TYPED)


def parse_json(text: str, source: str) -> Any:
    """JSON, also with Persian digits or curly quotes. A repeated key is refused."""
    try:
        return json.loads(_JSON_PIECE.sub(_as_meant, text), object_pairs_hook=without_duplicates)
    except YatzyError as error:
        raise YatzyError(f"{source}: {error}") from None
    except json.JSONDecodeError as error:
        failure = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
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
