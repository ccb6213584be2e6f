"""Reads files as people save them, and writes files whole or not at all."""

from typing import Any

from yatzy_env.files.reading import (
    check_version,
    decode_text,
    parse_json,
    read_bytes,
    read_json,
    read_text,
    without_duplicates,
)
from yatzy_env.files.scratch import scratch_in
from yatzy_env.files.writing import (
    atomic,
    check_writable,
    scratch_beside,
    unused_paths,
    write_json,
    write_text,
)

__all__ = [
    "atomic",
    "check_version",
    "check_writable",
    "decode_text",
    "parse_json",
    "parse_yaml",
    "read_bytes",
    "read_json",
    "read_text",
    "scratch_beside",
    "scratch_in",
    "unused_paths",
    "without_duplicates",
    "write_json",
    "write_text",
]


def parse_yaml(text: str, source: object) -> Any:
    """YAML 1.2, in which 3e-4 and 5_000_000 are numbers. The parser is imported on first use."""
    from yatzy_env.files import typed_yaml

    return typed_yaml.parse(text, source)
