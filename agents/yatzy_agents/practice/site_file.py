"""What a site makes its own of the table: the file of `--site`. `docs/site.md` lists its keys."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yatzy_agents.coaching.reasons import LANGUAGES
from yatzy_agents.players.strengths import LEVELS, Level
from yatzy_agents.practice.colours import COLOURS, read_colours
from yatzy_agents.practice.settings import MAX_NAME_LENGTH, read_origin
from yatzy_env.errors import YatzyError, shown
from yatzy_env.files import parse_yaml, read_text
from yatzy_env.values import folded, read_keys, read_number, without_overrides

VERSION = 1
MAX_SITE_BYTES = 16 * 1024
_KEYS = ("version", "name", "colours", "colors", "language", "strength", "origins")
_LANGUAGE_NAMES = {"english": "en", "persian": "fa", "farsi": "fa", "فارسی": "fa"}


@dataclass(frozen=True)
class Site:
    name: dict[str, str] = field(default_factory=lambda: {"en": "Yatzy", "fa": "یاتزی"})
    colours: dict[str, str] = field(default_factory=COLOURS.copy)
    language: str | None = None  # by default the browser's
    strength: Level | None = None  # by default the player's choice
    origins: list[str] = field(default_factory=list)  # of the pages that get finished games


def read_site(path: Path | str | None) -> Site:
    if path is None:
        return Site()
    data = parse_yaml(read_text(Path(path), "site file", MAX_SITE_BYTES), path)
    if data is None:
        raise YatzyError(f"{path} is empty: it needs lines like 'name: My table'")
    try:
        return _site_of(read_keys(data, _KEYS, "a site file"))
    except YatzyError as error:
        raise YatzyError(f"{path}: {error}") from None


def _site_of(entries: dict[str, Any]) -> Site:
    if (version := read_number(entries.pop("version", VERSION), "version")) != VERSION:
        raise YatzyError(f"version {shown(version)} is not {VERSION}: upgrade yatzy-env")
    if "colors" in entries:
        if "colours" in entries:
            raise YatzyError("colours and colors are one key: give it once")
        entries["colours"] = entries.pop("colors")
    for key, value in entries.items():
        if value is None:
            raise YatzyError(f"{key} has no value: give one, or leave the line out")
    readers: dict[str, Any] = {
        "name": _names,
        "colours": read_colours,
        "language": _language,
        "strength": _strength,
        "origins": _origins,
    }
    return Site(**{key: readers[key](value) for key, value in entries.items()})


def _names(value: object) -> dict[str, str]:
    """One for both languages, or one for each."""
    given = (
        read_keys(value, LANGUAGES, "name") if isinstance(value, dict) and value else {"": value}
    )
    names = {}
    for language in LANGUAGES:
        name = given.get(language, next(iter(given.values())))
        text = without_overrides(str(name)).strip() if type(name) in (str, int) else ""
        has_controls = any(unicodedata.category(char) in ("Cc", "Cs") for char in text)
        if has_controls or not 0 < len(text) <= MAX_NAME_LENGTH:
            raise YatzyError(
                f"name must be one line of 1 to {MAX_NAME_LENGTH} characters, not {shown(name)}"
            )
        names[language] = text
    return names


def _language(value: object) -> str:
    language = _LANGUAGE_NAMES.get(folded(value), folded(re.split("[-_]", str(value))[0]))
    if language not in LANGUAGES:
        raise YatzyError(f"language must be {' or '.join(LANGUAGES)}, not {shown(value)}")
    return language


def _strength(value: object) -> Level:
    if folded(value) in LEVELS:
        return folded(value)
    try:
        return read_number(value, "strength")
    except YatzyError:
        raise YatzyError(
            f"strength must be a whole number such as 190, or one of {', '.join(LEVELS)}, "
            f"not {shown(value)}"
        ) from None


def _origins(value: object) -> list[str]:
    typed = [
        each
        for text in (value if isinstance(value, list) else [value])
        for each in re.findall(r"[^\s,]+", str(text))
    ]
    if vague := {"*", "null"} & set(typed):
        raise YatzyError(
            f"origins cannot have {vague.pop()}, since any page could then read a player's games: "
            "name each site, such as https://site.example"
        )
    return list(dict.fromkeys(read_origin(each, "origins") for each in typed))
