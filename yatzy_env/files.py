"""Reads files as people save them, and writes files whole or not at all."""

import codecs
import contextlib
import errno
import itertools
import json
import os
import secrets
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from yatzy_env.errors import YatzyError, shown

_WAITS = (0.01, 0.03, 0.1, 0.3, 0.6, 1)
_MOST_YAML_VALUES = 100_000
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What word processors and chat programs make of typed JSON and YAML.
_AS_TYPED = str.maketrans("“”„\u00a0\u202f،", '"""  ,', "\u200b\u200e\u200f\ufeff\x1a")
_YAML_AS_TYPED = str.maketrans("\u00a0“”‘’", " \"\"''", "\ufeff\u200b\x1a")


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


def _check_aliases(root: Any) -> None:
    """A few lines of aliases can stand for billions of values, or for a value within itself."""
    waiting, count = [root], 0
    while waiting:
        node = waiting.pop()
        inner = node if isinstance(node, tuple) else getattr(node, "value", None)
        if isinstance(inner, list | tuple):
            waiting += inner
            if (count := count + len(inner)) > _MOST_YAML_VALUES:
                raise ValueError(f"its aliases stand for over {_MOST_YAML_VALUES:,} values")


def parse_yaml(text: str, source: object) -> Any:
    """YAML 1.2, in which 3e-4 and 5_000_000 are numbers."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    text = text.translate(_YAML_AS_TYPED).expandtabs(2)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if "*" in text:
                _check_aliases(YAML(typ="safe", pure=True).compose(text))
            return YAML(typ="safe", pure=True).load(text)
    except MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise YatzyError(f"{source} is not valid YAML{line}: {error.problem}") from None
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        raise YatzyError(f"{source} is not valid YAML: {str(error).splitlines()[0]}") from None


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


def check_writable(path: Path) -> None:
    """Fail now, rather than after long work, if `path` cannot be written."""
    if path.is_dir():
        raise YatzyError(f"cannot write {path}: it is a folder; name a file")
    with _scratch_beside(path) as scratch:
        scratch.touch()


@contextlib.contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    scratch = path.parent / f".{path.name}.{secrets.token_hex(4)}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
    except OSError as error:
        cure = "make room, and try again" if error.errno == errno.ENOSPC else "choose another place"
        raise YatzyError(f"cannot write {path}: {error.strerror}; {cure}") from None
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[Any]:
    """A binary file that replaces `path` only once it is whole."""
    with _scratch_beside(path) as scratch:
        with scratch.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(path, scratch)


def _replace(path: Path, scratch: Path) -> None:
    """Windows refuses while another program, such as a virus scanner, holds the file."""
    for seconds in _WAITS:
        with contextlib.suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(seconds)
    scratch.replace(path)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as file:
        file.write(text.encode(errors="replace"))


def write_json(path: Path, data: Any) -> None:
    write_text(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def unused_paths(folder: Path, pattern: str) -> Iterator[Path]:
    """The paths that a pattern gives for 1, 2, and so on, less those that exist."""
    paths = (folder / pattern.format(number) for number in itertools.count(1))
    return (path for path in paths if not path.exists())
