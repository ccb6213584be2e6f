"""A language: all that the page and a hint say, in one JSON file. `docs/site.md` has its keys."""

import functools
import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.files import read_json
from yatzy_env.values import folded, read_keys, read_number

FOLDER = Path(__file__).parent / "practice/static/languages"
FALLBACK = "en"
VERSION = 1
MAX_LANGUAGE_BYTES = 256 * 1024
_TEXTS = ("name", "direction", "digits", "decimal", "percent", "zero", "between")
_PARTS = ("words", "reasons")
_KEYS = ("version", "note", "other_names", *_TEXTS, *_PARTS)
_LATIN = "0123456789"
#: `{name}`, or among the page's words also `{name|one|many}`.
_BLANKS = {
    "words": re.compile(r"\{(\w+)(?:(?:\|[^{}|]*){2,6})?\}"),
    "reasons": re.compile(r"\{(\w+)\}"),
}


@dataclass(frozen=True, eq=False)
class Language:
    tag: str
    name: str
    words: dict[str, str]
    reasons: dict[str, str]
    other_names: list[str] = field(default_factory=list)
    direction: str = "ltr"
    digits: str = _LATIN
    decimal: str = "."
    percent: str = "%"
    zero: str = ""  # a word, where the digit is only a dot
    between: str = "\u00a0"  # two dice
    #: Of a site's file, the keys that are `missing`, `unused` or `incomplete`, if it has any.
    notes: dict[str, list[str]] = field(default_factory=dict)

    @functools.cached_property
    def signs(self) -> dict[str, str]:
        """What it writes for each character of an English number."""
        return dict(zip(f"{_LATIN}.%", [*self.digits, self.decimal, self.percent], strict=True))

    def number(self, english: object) -> str:
        return "".join(self.signs.get(char, char) for char in str(english))

    def box(self, name: str) -> str:
        return self.words[f"box.{name}"]


@functools.cache
def shipped() -> dict[str, Language]:
    def opened(path: Path) -> Language:
        entries = json.loads(path.read_bytes())
        return Language(path.stem, **{key: entries[key] for key in _KEYS[2:] if key in entries})

    return {path.stem: opened(path) for path in sorted(FOLDER.glob("*.json"))}


def language_of(language: str | Language, what: str = "language") -> Language:
    if isinstance(language, Language):
        return language
    one_of(what, language, tuple(shipped()))
    return shipped()[language]


def read_language(path: Path, tag: str) -> Language:
    """What the file lacks comes from the shipped language of that tag, or else from English."""
    data = read_json(path, "language file", MAX_LANGUAGE_BYTES)
    try:
        return _language_of(read_keys(data, _KEYS, "a language file"), tag)
    except YatzyError as error:
        raise YatzyError(f"{path}: {error}") from None


def _language_of(entries: dict[str, Any], tag: str) -> Language:
    if (version := read_number(entries.get("version", VERSION), "version")) != VERSION:
        raise YatzyError(f"version {shown(version)} is not {VERSION}: upgrade yatzy-env")
    base = shipped().get(tag) or replace(shipped()[FALLBACK], tag=tag, name="")
    own: dict[str, Any] = {key: _text(entries[key], key) for key in _TEXTS if key in entries}
    if not own.get("name", base.name).strip():
        raise YatzyError('it needs a "name", as its speakers write it, such as "Svenska"')
    if "direction" in own:
        one_of("direction", folded(own["direction"]), ("ltr", "rtl"))
        own["direction"] = folded(own["direction"])
    if not len(digits := own.get("digits", _LATIN)) == len(set(digits)) == len(_LATIN):
        raise YatzyError(f'digits must be ten, from zero up, like "{_LATIN}", not {shown(digits)}')
    if not isinstance(names := entries.get("other_names", base.other_names), list):
        raise YatzyError(f'other_names must be a list like ["Swedish"], not {shown(names)}')
    language = replace(base, other_names=names, notes={}, **own)
    for part in _PARTS:
        known, given = getattr(base, part), _sentences(entries.get(part, {}), part)
        missing = [key for key in known if key not in given and tag not in shipped()]
        vars(language)[part] = filled = {key: given.get(key, text) for key, text in known.items()}
        if part == "words" and language.direction == "rtl":  # or else English would be scrambled
            filled |= {key: f"\u2066{filled[key]}\u2069" for key in missing if key != "siteName"}
        for kind, keys in (
            ("missing", missing),
            ("unused", [key for key in given if key not in known]),
            ("incomplete", [key for key in known if _lacks(given.get(key), known[key])]),
        ):
            for key in keys:
                language.notes.setdefault(kind, []).append(f"{part}/{key}")
    return language


def _lacks(own: str | None, shipped: str) -> bool:
    """Whether a sentence leaves out a blank, or the space that joins it to the one before."""
    blanks = re.findall(r"\{\w+\}", shipped)
    return own is not None and (
        not all(map(own.__contains__, blanks)) or shipped[0] == " " != own[0]
    )


def _text(value: object, key: str) -> str:
    if not isinstance(value, str) or re.search("[\ud800-\udfff]", value):
        raise YatzyError(f"{shown(key)} must be text in quotes, not {shown(value)}")
    return value


def _sentences(data: object, part: str) -> dict[str, str]:
    """An empty one is not yet translated. Each may use only the blanks of its English one."""
    if not isinstance(data, dict):
        raise YatzyError(f'"{part}" must be an object of sentences, not {shown(data)}')
    english, blank = getattr(shipped()[FALLBACK], part), _BLANKS[part]
    sentences = {key: _text(text, key) for key, text in data.items() if text not in ("", None)}
    for key in filter(sentences.__contains__, english):
        names = blank.findall(english[key])
        rest = blank.sub(lambda found: "" if found[1] in names else found[0], sentences[key])  # noqa: B023
        if stray := re.search(r"\{[^{}]*\}?|\}", rest):
            cure = ", ".join(f"{{{name}}}" for name in dict.fromkeys(names)) or "no braces"
            raise YatzyError(f"{shown(key)} cannot fill in {shown(stray[0])}: write it with {cure}")
    return sentences
