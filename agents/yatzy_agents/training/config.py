"""Validates a config's settings into the one frozen object that a run hands down."""

import io
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML

from yatzy_agents.bots.user_code import Code
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.settings import CONFIGS, Common, Config, LearnerConfig
from yatzy_agents.training.config_files import ConfigLike, read_config
from yatzy_agents.training.sources import as_code
from yatzy_agents.training.unknown_keys import why_unknown
from yatzy_env.errors import YatzyError, shown, suggestion
from yatzy_env.rules import Rules

#: A section of settings that count only for a run with no `init`.
WITHOUT_INIT = "without_init"
#: An entrant has its tournament's, unless it has its own of one of the first three.
SHARED = ("seed", "device", "threads", "start_card", "rules")


def load_config(name: ConfigLike, changes: Mapping[str, Any] | None = None) -> Config:
    return validated(read_config(name, changes or {}).merged)


def validated(settings: Any, prefix: str = "") -> Config:
    """The config that some settings describe, or one line on the first thing wrong."""
    if not isinstance(settings, dict):
        raise YatzyError(f"{prefix.rstrip('.')} must hold settings, not {shown(settings)}")
    code = as_code(settings)
    if type(learner := code.pop("learner", settings.get("learner", "ppo"))) is str:
        learner = learner.lower()
    model, settings = _model_of(learner, prefix), for_its_start(settings) | {"learner": learner}
    if settings.get("device") == "auto":  # as stable-baselines3 reads it
        import torch

        settings["device"] = "cuda" if torch.cuda.is_available() else "cpu"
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
    return config.model_copy(update=code | {"learner": learner})


def _model_of(learner: Any, prefix: str) -> type[Config]:
    if isinstance(learner, Code):
        return learner_class(learner).Config
    choices = [name for name in CONFIGS if not prefix or name != "tournament"]
    if learner not in choices:
        raise YatzyError(
            f"unknown {prefix}learner {shown(learner)}: {suggestion(learner, choices)} "
            "(your own is FILE.py:Name)"
        )
    return CONFIGS[learner]


def for_its_start(settings: dict[str, Any]) -> dict[str, Any]:
    """With the section for a run without `init` taken in or left out. Other settings win."""
    own = dict(settings)
    if not isinstance(section := own.pop(WITHOUT_INIT, {}), dict):
        raise YatzyError(f"{WITHOUT_INIT} must hold settings, not {shown(section)}")
    return own if own.get("init") else section | own


def _entrants(tournament: dict[str, Any]) -> dict[str, Config]:
    shared = {key: tournament.get(key, Common.model_fields[key].default) for key in SHARED}
    game = {"rules": Rules.named(shared["rules"]), "start_card": shared["start_card"]}
    entrants = {}
    for name, own in tournament["entrants"].items():
        prefix = f"entrants.{name}."
        entrants[name] = validated(shared | own | game if isinstance(own, dict) else own, prefix)
        game["rules"].require(Rules.named(own.get("rules", game["rules"])), f"the entrant {name}")
        if own.get("start_card") not in (None, game["start_card"], entrants[name].start_card):
            raise YatzyError(f"entrants share their games: move {prefix}start_card to the top")
    return entrants


def without_shared(settings: dict[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    """Entrants leave out what they have from their tournament, so that they follow a change."""
    entrants = {
        name: {key: each for key, each in own.items() if key not in SHARED or each != top.get(key)}
        for name, own in settings.get("entrants", {}).items()
    }
    return settings | ({"entrants": entrants} if entrants else {})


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
    yaml.dump(without_shared(settings := config.model_dump(), settings), text)
    return text.getvalue()
