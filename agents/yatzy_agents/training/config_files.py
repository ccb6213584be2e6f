"""Reads and writes configs as YAML, with stock names, `extends` and `--set`."""

import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML

from yatzy_agents.learners.settings import Common
from yatzy_agents.training.config import CONFIGS, Config
from yatzy_env.errors import YatzyError, shown, suggestion
from yatzy_env.files import parse_yaml, read_text
from yatzy_env.rules import NAMED, Rules, house

MAX_CONFIG_BYTES = 64 * 1024
_MOST_EXTENDS = 8
_OF_RULES = {"boxes", "joker", *house.NUMBERS}
_PACKAGE = Path(__file__).parents[1]
#: A wheel carries a copy of the repository's `configs` folder.
STOCK = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parents[1] / "configs"


def find_config(name: str | Path, beside: Path = Path()) -> Path:
    """A file, or a stock config: `ppo`, `ppo.yaml` and `configs/ppo.yaml` all work anywhere."""
    path = Path(name)
    if (beside / path).is_file():
        return beside / path
    stock = {file.stem: file for file in sorted(STOCK.glob("*.yaml"))}
    if path.parent in (Path(), Path("configs")) and path.name.removesuffix(".yaml") in stock:
        return stock[path.stem]
    raise YatzyError(
        f"no config file or stock config {shown(str(name))}: {suggestion(path.stem, stock)}"
    )


def read_settings(name: str | Path, beside: Path = Path(), depth: int = 0) -> dict[str, Any]:
    """A config file's settings, with every `extends` filled in."""
    if depth > _MOST_EXTENDS:
        raise YatzyError(f"`extends` goes round in a circle at {name}: remove one")
    path = find_config(name, beside)
    settings = parse_yaml(read_text(path, "config", MAX_CONFIG_BYTES), path)
    if not isinstance(settings, dict):
        raise YatzyError(f"{path} must hold lines like 'learner: ppo', not {shown(settings)}")
    if settings.keys() & _OF_RULES:
        raise YatzyError(f"{path} holds house rules: give it as --rules, or as `rules` in a config")
    return _extended(settings, path.parent, depth)


def _extended(settings: dict[str, Any], beside: Path, depth: int) -> dict[str, Any]:
    own = {key: value for key, value in settings.items() if key != "extends"}
    if isinstance(rules := own.get("rules"), str) and rules not in NAMED:
        own["rules"] = str(beside / rules) if os.path.isfile(beside / rules) else rules  # noqa: PTH113
    if isinstance(entrants := own.get("entrants"), dict):
        own["entrants"] = {
            name: _extended(each, beside, depth) if _may_enter(each) else each
            for name, each in entrants.items()
        }
    if "extends" not in settings:
        return own
    if not isinstance(settings["extends"], str):
        raise YatzyError(f"extends must name a config, not {shown(settings['extends'])}")
    return read_settings(settings["extends"], beside, depth + 1) | own


def _may_enter(entrant: Any) -> bool:
    return isinstance(entrant, dict) and "entrants" not in entrant


def parse_sets(sets: Iterable[str]) -> dict[str, Any]:
    """From `key=value` to a mapping. The values are YAML."""
    changes = {}
    for text in sets:
        key, equals, value = text.partition("=")
        if not (key.strip() and equals):
            raise YatzyError(f"--set takes key=value, such as steps=1_000_000, not {shown(text)}")
        changes[key.strip()] = parse_yaml(value, f"the value of --set {key}")
    return changes


def with_changes(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with some keys set. Dots lead inward, as in `entrants.ppo.steps`."""
    changed = dict(settings)
    for path, value in changes.items():
        key, _, rest = path.partition(".")
        if rest and not isinstance(changed.get(key), dict):
            raise YatzyError(
                f"cannot set {path}: '{key}' is no section; {suggestion(key, map(str, changed))}"
            )
        changed[key] = with_changes(changed[key], {rest: value}) if rest else value
    return changed


def validated(settings: Any, prefix: str = "") -> Config:
    """The config that some settings describe, or one line on the first thing wrong."""
    if not isinstance(settings, dict):
        raise YatzyError(f"{prefix.rstrip('.')} must hold settings, not {shown(settings)}")
    learner = settings.get("learner", "ppo")
    if isinstance(learner, str):
        settings = settings | {"learner": (learner := learner.lower())}
    if (
        not isinstance(learner, str)
        or learner not in CONFIGS
        or (prefix and learner == "tournament")
    ):
        choices = [name for name in CONFIGS if not prefix or name != "tournament"]
        raise YatzyError(
            f"unknown {prefix}learner {shown(learner)}: {suggestion(learner, choices)}"
        )
    model = CONFIGS[learner]
    if unknown := [key for key in settings if key not in model.model_fields]:
        keys = list(model.model_fields)
        if isinstance(entrants := settings.get("entrants"), dict) and learner == "tournament":
            inner = [f"entrants.{name}.{unknown[0]}" for name in entrants]
            if any(unknown[0] in other.model_fields for other in CONFIGS.values()):
                raise YatzyError(
                    f"'{unknown[0]}' is set for each entrant: use {' or '.join(inner)}"
                )
            keys += [key for other in CONFIGS.values() for key in other.model_fields]
        hint = suggestion(unknown[0], dict.fromkeys(keys))
        raise YatzyError(f"unknown config key {shown(f'{prefix}{unknown[0]}')}: {hint}")
    if settings.get("version", 1) != 1:
        raise YatzyError(f"config version {shown(settings['version'])} is not 1: upgrade yatzy-env")
    if learner == "tournament" and isinstance(settings.get("entrants"), dict):
        shared = {
            key: settings.get(key, model.model_fields[key].default)
            for key in ("seed", "device", "threads")
        }
        shared["rules"] = _rules_of_all(settings)
        entrants = {
            name: validated(
                entrant | shared if isinstance(entrant, dict) else entrant, f"entrants.{name}."
            )
            for name, entrant in settings["entrants"].items()
        }
        settings = settings | {"entrants": entrants}
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        raise YatzyError(explained(error, prefix)) from None


def _rules_of_all(tournament: dict[str, Any]) -> Rules:
    """An entrant may repeat its tournament's rules, but may have no others."""
    rules = Rules.named(tournament.get("rules"))
    for name, entrant in tournament["entrants"].items():
        if isinstance(entrant, dict) and "rules" in entrant:
            rules.require(Rules.named(entrant["rules"]), f"the entrant {name}")
    return rules


def explained(error: ValidationError, prefix: str = "") -> str:
    first = error.errors()[0]
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if not first["loc"]:
        return f"bad config: {reason}"
    key = prefix + ".".join(map(str, first["loc"]))
    if first["loc"][0] == "rules":
        return reason
    if first["type"] == "missing":
        return f"the config lacks '{key}': add it"
    return f"bad value {shown(first['input'])} for '{key}': {reason}"


def load_config(name: str | Path = "default", changes: Mapping[str, Any] | None = None) -> Config:
    return validated(_extended(with_changes(read_settings(name), changes or {}), Path(), 0))


def to_yaml(config: Common) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.dump(config.model_dump(), text)
    return text.getvalue()
