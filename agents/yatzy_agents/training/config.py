"""Validates a config's settings into the one frozen object that a run hands down."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML

from yatzy_agents.bots.user_code import IMPORT_PATH
from yatzy_agents.extras import require
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.settings import CONFIGS, Common, Config, LearnerConfig
from yatzy_agents.training.config_files import read_config
from yatzy_agents.training.unknown_keys import why_unknown
from yatzy_env.errors import YatzyError, shown, suggestion
from yatzy_env.rules import Rules

#: A section of settings that count only for a run with no `init`.
WITHOUT_INIT = "without_init"


def load_config(name: str | Path, changes: Mapping[str, Any] | None = None) -> Config:
    return validated(read_config(name, changes or {}).merged)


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
        if learner not in CONFIGS:  # a user's own field must not lift our limits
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


def to_yaml(config: Common) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.dump(config.model_dump(), text)
    return text.getvalue()
