"""Reads numbers and keys as people type them, in English or Persian."""

import functools
import numbers
import re
import unicodedata
from collections.abc import Mapping

from yatzy_env.errors import YatzyError, shown, suggestion

_ARABIC_TO_PERSIAN = str.maketrans("يىك", "ییک")
_LONGEST_NAME = 200
#: Overrides, embeddings and isolates, and the ends of lines and paragraphs, which also end those.
_TURNS_TEXT = dict.fromkeys([*range(0x2028, 0x202F), *range(0x2066, 0x2070)])


def without_overrides(text: str) -> str:
    """Text that cannot turn around what stands beside it. Joiners, such as U+200C, stay."""
    return text.translate(_TURNS_TEXT)


def folded(name: object) -> str:
    """A name without case, spaces, hyphens or joiners, and with Persian forms of letters."""
    if len(text := str(name)) > _LONGEST_NAME:  # normalising can make a text 18 times as long
        return text[:_LONGEST_NAME]
    text = unicodedata.normalize("NFKC", text).casefold().translate(_ARABIC_TO_PERSIAN)
    return "".join(filter(str.isalnum, text)).replace("yahtzee", "yatzy")


def read_number(value: object, what: str) -> int:
    """A whole number, also from 12.0 or from text in Latin, Persian or Arabic digits."""
    if type(value) is int:
        return value
    if isinstance(value, str) and re.fullmatch(r"\s*-?\d{1,18}\s*", value):
        return int(value)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    raise YatzyError(f"{what} must be a whole number, not {shown(value)}")


@functools.lru_cache(maxsize=256)
def _meant(typed: str, keys: tuple[str, ...]) -> str | None:
    return {folded(key): key for key in keys}.get(folded(typed))


def read_keys(
    data: object, keys: tuple[str, ...], what: str, ignored: set[str] | None = None
) -> dict[str, object]:
    """An object's entries under their proper keys. A repeated key is refused. So is an unknown
    one, unless there is a set `ignored` to add it to."""
    if not isinstance(data, Mapping):
        raise YatzyError(f"{what} must be an object with {', '.join(keys)}, not {shown(data)}")
    entries: dict[str, object] = {}
    for typed, value in data.items():
        key = typed if typed in keys else _meant(str(typed)[:100], keys)
        if key is None and ignored is not None:
            ignored.add(str(typed)[:40])
            continue
        if key is None:
            raise YatzyError(f"unknown key {shown(typed)} in {what}: {suggestion(typed, keys)}")
        if key in entries:
            raise YatzyError(f"duplicate key '{key}' in {what}: give it once")
        entries[key] = value
    return entries
