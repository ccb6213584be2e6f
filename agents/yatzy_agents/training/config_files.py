"""Reads a config's settings from YAML, and merges its `extends` and a command's changes in."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from yatzy_agents.training import sources
from yatzy_env.errors import YatzyError, for_caller, shown, suggestion
from yatzy_env.files import parse_yaml, read_text
from yatzy_env.rules import NAMED, Rules, house
from yatzy_env.values import folded

MAX_CONFIG_BYTES = 64 * 1024
DEFAULT = object()  # as a change, it takes a setting out
_MOST_EXTENDS = 8
_OF_RULES = {"boxes", "joker", *house.NUMBERS}
_PACKAGE = Path(__file__).parents[1]
#: A wheel carries a copy of the repository's `configs` folder.
STOCK = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parents[1] / "configs"


ConfigLike = str | Path | Mapping[str, Any] | None


class Settings(NamedTuple):
    of_file: dict[str, Any]
    changes: dict[str, Any]
    given: dict[str, Any]  # the objects among them all, by name
    name: str  # of the file
    is_named: bool  # whether the caller said what to train
    own: dict[str, Any]  # as `of_file`, but with nothing from a stock config

    @property
    def merged(self) -> dict[str, Any]:
        return merged(self.of_file, self.changes)

    @property
    def chosen(self) -> list[str]:
        """The keys that the user set, rather than a stock config or a default."""
        return sorted({*map(str, self.own), *self.changes})


def read_config(config: ConfigLike, changes: Mapping[str, Any]) -> Settings:
    """With no config it is `default`, unless the changes name a learner. A file that a change names
    is looked for in the working folder, then beside the config."""
    given: dict[str, Any] = {}
    if config is None and changes.get("learner", "tournament") != "tournament":
        config = {}
    if isinstance(config, Mapping):
        path, named = Path(), sources.with_names(dict(config), given)
        of_file, own = _extended(named), _extended(named, with_stock=False)
    else:
        path = _find(config or "default", Path())
        of_file, own = read_settings(path), read_settings(path, with_stock=False)
    changes = sources.located(sources.with_names(dict(changes), given), Path(), path.parent)
    return Settings(of_file, changes, given, path.stem, config is not None, own)


def merged(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes may hold an `extends` too, or name files."""
    return _extended(_with_changes(settings, changes))


def _find(name: str | Path, beside: Path) -> Path:
    """A file, or a stock config: `ppo`, `PPO`, `ppo.yaml` and `configs/ppo.yaml` work anywhere."""
    path = Path(name)
    if (beside / path).is_file():
        return beside / path
    stock = {file.stem: file for file in sorted(STOCK.glob("*.yaml"))}
    for stem, file in stock.items() if path.parent in (Path(), Path("configs")) else ():
        if folded(path.name.lower().removesuffix(".yaml")) == folded(stem):
            return file
    raise YatzyError(
        f"no config file or stock config {shown(str(name))}: {suggestion(path.stem, stock)}"
    )


def read_settings(path: Path, depth: int = 0, with_stock: bool = True) -> dict[str, Any]:
    """A config file's settings, with every `extends` filled in."""
    if not with_stock and path.resolve().parent == STOCK.resolve():
        return {}
    if depth > _MOST_EXTENDS:
        raise YatzyError(f"`extends` goes round in a circle at {path}: remove one")
    settings = parse_yaml(read_text(path, "config", MAX_CONFIG_BYTES), path)
    if not isinstance(settings, dict):
        raise YatzyError(f"{path} must hold lines like 'learner: ppo', not {shown(settings)}")
    # A user's learner may have a setting called `points`.
    has_points = isinstance(settings.get("points"), dict) and settings.keys() <= set(house.KEYS)
    if has_points or settings.keys() & _OF_RULES:
        flag = for_caller("", "as --rules, or ")
        raise YatzyError(f"{path} holds house rules: give it {flag}as `rules` in a config")
    return _extended(settings, path.parent, depth, with_stock)


def _extended(
    settings: dict[str, Any], beside: Path = Path(), depth: int = 0, with_stock: bool = True
) -> dict[str, Any]:
    own = sources.located({k: value for k, value in settings.items() if k != "extends"}, beside)
    if isinstance(sweep := own.get("sweep"), dict):
        own["sweep"] = {
            key: sources.located(each, beside) if isinstance(each, dict) else each
            for key, each in sweep.items()
        }
    rules = own.get("rules")
    if isinstance(rules, str) and rules not in NAMED and os.path.isfile(beside / rules):  # noqa: PTH113
        own["rules"] = Rules.named(beside / rules).stored()
    if isinstance(entrants := own.get("entrants"), dict):
        own["entrants"] = entrants | {
            name: _extended(each, beside, depth, with_stock)
            for name, each in entrants.items()
            if isinstance(each, dict) and "entrants" not in each
        }
    if "extends" not in settings:
        return own
    if not isinstance(settings["extends"], str):
        raise YatzyError(f"extends must name a config, not {shown(settings['extends'])}")
    return read_settings(_find(settings["extends"], beside), depth + 1, with_stock) | own


def as_change(key: str, value: object) -> str:
    """For a message: how its caller changes a setting."""
    return for_caller(f"changes={{{key!r}: {value!r}}}", f"--set {key}={value}")


def _with_changes(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with some keys set. Dots lead inward, as in `entrants.ppo.steps`."""
    changed = dict(settings)
    for path, value in changes.items():
        key, _, rest = path.partition(".")
        if rest and not isinstance(changed.get(key), dict):
            sections = [str(name) for name, each in changed.items() if isinstance(each, dict)]
            cure = suggestion(key, sections) if sections else "write the key without dots"
            raise YatzyError(f"cannot set {path}: '{key}' is no section; {cure}")
        changed[key] = _with_changes(changed[key], {rest: value}) if rest else value
    return {key: each for key, each in changed.items() if each is not DEFAULT}
