"""What a site makes its own of the table: the file of `--site`. `docs/site.md` lists its keys."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yatzy_agents.languages import FALLBACK, Language, read_language, shipped
from yatzy_agents.players.strengths import LEVELS, Level
from yatzy_agents.practice.colours import COLOURS, read_colours
from yatzy_agents.practice.pictures import Picture, read_picture
from yatzy_agents.practice.settings import MAX_NAME_LENGTH, read_origin
from yatzy_env.errors import YatzyError, argument, shown
from yatzy_env.files import parse_yaml, read_text
from yatzy_env.values import folded, read_keys, read_number, without_overrides

VERSION = 1
MAX_SITE_BYTES = 16 * 1024
MAX_LANGUAGES = 20
_KEYS = (
    "version",
    "name",
    "colours",
    "colors",
    "language",
    "languages",
    "strength",
    "origins",
    "logo",
    "robot",
    "sound",
)
_TAG = re.compile(r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Site:
    name: dict[str, str] = field(default_factory=dict)  # by language
    colours: dict[str, str] = field(default_factory=COLOURS.copy)
    language: str | None = None  # by default the browser's
    strength: Level | None = None  # by default the player's choice
    origins: list[str] = field(default_factory=list)  # of the pages that get finished games
    languages: dict[str, Language] = field(default_factory=shipped)
    logo: Picture | None = None
    robots_name: dict[str, str] = field(default_factory=dict)
    robots_picture: Picture | None = None
    sound: bool = True  # until a player chooses

    def __post_init__(self) -> None:
        own = {tag: each.words["siteName"] for tag, each in self.languages.items()}
        vars(self)["name"] = self.name or own

    def language_notes(self) -> dict[str, dict[str, list[str]]]:
        return {tag: each.notes for tag, each in self.languages.items() if each.notes}


def read_site(path: Path | str | None) -> Site:
    if path is None:
        return Site()
    data = parse_yaml(read_text(Path(path), "site file", MAX_SITE_BYTES), path)
    if data is None:
        raise YatzyError(f"{path} is empty: it needs lines like 'name: My table'")
    try:
        if isinstance(data, dict) and "rules" in map(folded, data):
            raise YatzyError(f"a site file holds no rules: give them as {argument('rules')}")
        return _site_of(read_keys(data, _KEYS, "a site file"), Path(path).parent)
    except YatzyError as error:
        raise YatzyError(f"{path}: {error}") from None


def _site_of(entries: dict[str, Any], folder: Path) -> Site:
    """The files that it names are found from its `folder`."""
    if (version := read_number(entries.pop("version", VERSION), "version")) != VERSION:
        raise YatzyError(f"version {shown(version)} is not {VERSION}: upgrade yatzy-env")
    if "colors" in entries:
        if "colours" in entries:
            raise YatzyError("colours and colors are one key: give it once")
        entries["colours"] = entries.pop("colors")
    robot = read_keys(
        {} if entries.get("robot") is None else entries["robot"], ("name", "picture"), "robot"
    )
    for key, value in (*entries.items(), *robot.items()):
        if value is None:
            raise YatzyError(f"{key} has no value: give one, or leave the line out")
    languages = _languages(entries.pop("languages", {}), folder)
    entries.pop("robot", None)
    entries |= {f"robots_{key}": value for key, value in robot.items()}
    readers: dict[str, Any] = {
        "name": lambda value: _names(value, languages, "name"),
        "robots_name": lambda value: _names(value, languages, "the robot's name"),
        "logo": lambda value: read_picture(_path(value, folder, "logo"), "logo"),
        "robots_picture": lambda value: read_picture(_path(value, folder, "picture"), "picture"),
        "colours": read_colours,
        "language": lambda value: _language(value, languages),
        "strength": _strength,
        "origins": _origins,
        "sound": _sound,
    }
    return Site(languages=languages, **{key: readers[key](value) for key, value in entries.items()})


def _path(value: object, folder: Path, key: str) -> Path:
    if (
        not isinstance(value, str)
        or "://" in value
        or not value.replace("\u200c", "").isprintable()
    ):
        raise YatzyError(f"{key} must be a file's path, from the site file, not {shown(value)}")
    return folder / value


def _languages(value: object, folder: Path) -> dict[str, Language]:
    """The shipped ones, but for those that are turned off, and the site's own."""
    if not isinstance(value, dict) or len(value) > MAX_LANGUAGES:
        raise YatzyError(
            f"languages must give up to {MAX_LANGUAGES} files by their tags, like {{sv: sv.json}}, "
            f"not {shown(value)}"
        )
    languages, tags = dict(shipped()), list(map(_tag, value))
    for tag, file in zip(tags, value.values(), strict=True):
        if tags.count(tag) > 1:
            raise YatzyError(f"languages has {tag} twice: give it once")
        if _SWITCH.get(folded(file)) is not False:
            languages[tag] = read_language(_path(file, folder, f"the language {tag}"), tag)
        elif tag == FALLBACK:
            raise YatzyError(f"every language falls back on {tag}, so it stays: leave it out")
        else:
            languages.pop(tag, None)
    names = [each.name for each in languages.values()]
    if twice := [name for name in names if names.count(name) > 1]:
        raise YatzyError(f'two languages are called {shown(twice[0])}: change "name" in its file')
    return languages


def _tag(typed: object) -> str:
    if not (parts := _TAG.fullmatch(str(typed).strip().lower().replace("_", "-"))):
        raise YatzyError(f"{shown(typed)} is no language's tag: write one like sv, ar or pt-BR")
    return parts[1] + (parts[2] or "").title() + (parts[3] or "").upper()


def _names(value: object, languages: dict[str, Language], what: str) -> dict[str, str]:
    """One for all languages, or one for each. The first stands in for those that have none."""
    is_each = isinstance(value, dict) and value
    given = read_keys(value, tuple(languages), what) if is_each else {"": value}
    names = {}
    for language in languages:
        name = given.get(language, next(iter(given.values())))
        text = without_overrides(str(name)).strip() if type(name) in (str, int) else ""
        has_controls = any(unicodedata.category(char) in ("Cc", "Cs") for char in text)
        if has_controls or not 0 < len(text) <= MAX_NAME_LENGTH:
            raise YatzyError(
                f"{what} must be one line of 1 to {MAX_NAME_LENGTH} characters, not {shown(name)}"
            )
        names[language] = text
    return names


def _language(value: object, languages: dict[str, Language]) -> str:
    """By its tag or one of its names."""
    known = {
        folded(name): tag
        for tag, each in languages.items()
        for name in (each.name, *each.other_names, tag)
    }
    if tag := known.get(folded(value)) or known.get(folded(re.split("[-_]", str(value))[0])):
        return tag
    raise YatzyError(
        f"language must be {' or '.join(languages)}, not {shown(value)}: "
        "add another one's file under languages"
    )


def _sound(value: object) -> bool:
    if folded(value) not in _SWITCH:
        raise YatzyError(f"sound must be true or false, not {shown(value)}")
    return _SWITCH[folded(value)]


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
