"""Reads and writes configs as YAML, with stock names, `extends` and `--set`."""

import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from ruamel.yaml import YAML

from yatzy_agents.bots.user_code import IMPORT_PATH
from yatzy_agents.extras import require
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.settings import Common, LearnerConfig
from yatzy_agents.training import sources
from yatzy_agents.training.config import CONFIGS, Config
from yatzy_agents.training.unknown_keys import why_unknown
from yatzy_env.errors import YatzyError, shown, suggestion
from yatzy_env.files import parse_yaml, read_text
from yatzy_env.rules import NAMED, Rules, house
from yatzy_env.values import folded

MAX_CONFIG_BYTES = 64 * 1024
_MOST_EXTENDS = 8
_OF_RULES = {"boxes", "joker", *house.NUMBERS}
#: A section of settings that count only for a run with no `init`.
WITHOUT_INIT = "without_init"
_PACKAGE = Path(__file__).parents[1]
#: A wheel carries a copy of the repository's `configs` folder.
STOCK = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parents[1] / "configs"


def find_config(name: str | Path, beside: Path = Path()) -> Path:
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
    own = sources.located({k: value for k, value in settings.items() if k != "extends"}, beside)
    if isinstance(sweep := own.get("sweep"), dict):
        own["sweep"] = {
            key: sources.located(each, beside) if isinstance(each, dict) else each
            for key, each in sweep.items()
        }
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
            sections = [str(name) for name, each in changed.items() if isinstance(each, dict)]
            cure = suggestion(key, sections) if sections else "write the key without dots"
            raise YatzyError(f"cannot set {path}: '{key}' is no section; {cure}")
        changed[key] = with_changes(changed[key], {rest: value}) if rest else value
    return changed


def validated(settings: Any, prefix: str = "") -> Config:
    """The config that some settings describe, or one line on the first thing wrong."""
    if not isinstance(settings, dict):
        raise YatzyError(f"{prefix.rstrip('.')} must hold settings, not {shown(settings)}")
    learner = settings.get("learner", "ppo")
    if isinstance(learner, str) and not IMPORT_PATH.fullmatch(learner):
        learner = learner.lower()
    model, settings = _model_of(learner, prefix), _for_its_start(settings) | {"learner": learner}
    if settings.get("device") == "auto":
        settings["device"] = _best_device()
    for key in settings:
        if key not in model.model_fields:
            raise YatzyError(why_unknown(key, settings, list(model.model_fields), prefix))
    if settings.get("version", 1) != 1:
        raise YatzyError(f"config version {shown(settings['version'])} is not 1: upgrade yatzy-env")
    if learner == "tournament" and isinstance(settings.get("entrants"), dict):
        settings["entrants"] = _entrants(settings)
    try:
        config = model.model_validate(settings)
        if isinstance(config, LearnerConfig):  # a learner's own default must not lift our limits
            LearnerConfig(**{key: getattr(config, key) for key in LearnerConfig.model_fields})
    except ValidationError as error:
        raise YatzyError(explained(error, prefix)) from None
    return config


def _model_of(learner: Any, prefix: str) -> type[Config]:
    if isinstance(learner, str) and IMPORT_PATH.fullmatch(learner):
        return learner_class(learner).Config
    choices = [name for name in CONFIGS if not prefix or name != "tournament"]
    if learner not in choices:
        raise YatzyError(
            f"unknown {prefix}learner {shown(learner)}: {suggestion(learner, choices)} "
            "(your own is FILE.py:Name)"
        )
    return CONFIGS[learner]


def _for_its_start(settings: dict[str, Any]) -> dict[str, Any]:
    """With the section for a run without `init` taken in or left out. Other settings win."""
    own = dict(settings)
    if not isinstance(section := own.pop(WITHOUT_INIT, {}), dict):
        raise YatzyError(f"{WITHOUT_INIT} must hold settings, not {shown(section)}")
    return own if own.get("init") else section | own


def _entrants(tournament: dict[str, Any]) -> dict[str, Config]:
    shared = {
        key: tournament.get(key, Common.model_fields[key].default)
        for key in ("seed", "device", "threads", "start_card")
    }
    shared["rules"] = _rules_of_all(tournament)
    entrants = {}
    for name, own in tournament["entrants"].items():
        prefix = f"entrants.{name}."
        entrants[name] = validated(own | shared if isinstance(own, dict) else own, prefix)
        if own.get("start_card") not in (None, shared["start_card"], entrants[name].start_card):
            raise YatzyError(f"entrants share their games: move {prefix}start_card to the top")
    return entrants


def _best_device() -> str:
    """As stable-baselines3 reads "auto"."""
    require("train")
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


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
    if first["loc"][0] == "start_card":
        return f"bad {key}: {reason}"
    if first["type"] == "missing":
        return f"the config lacks '{key}': add it"
    return f"bad value {shown(first['input'])} for '{key}': {reason}"


def load_config(name: str | Path = "default", changes: Mapping[str, Any] | None = None) -> Config:
    changes = sources.located(sources.located(changes or {}), find_config(name).parent)
    return validated(load_settings(with_changes(read_settings(name), changes)))


def defaults_of(model: type[Config]) -> dict[str, Any]:
    """What a run had for the settings that were added since it was stored."""
    return to_jsonable_python(
        {
            key: field.get_default(call_default_factory=True)
            for key, field in model.model_fields.items()
            if not field.is_required()
        }
    )


def load_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings from a command, with every `extends` filled in."""
    return _extended(settings, Path(), 0)


def to_yaml(config: Common) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.dump(config.model_dump(), text)
    return text.getvalue()
