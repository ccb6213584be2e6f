"""Reads and writes configs as YAML, with stock names, `extends` and `--set`."""

import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from ruamel.yaml import YAML

from yatzy_agents.extras import require
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.settings import Common, LearnerConfig
from yatzy_agents.players.user_code import IMPORT_PATH
from yatzy_agents.training import sources
from yatzy_agents.training.config import CONFIGS, Config
from yatzy_env.errors import YatzyError, shown, suggestion
from yatzy_env.files import parse_yaml, read_text
from yatzy_env.rules import NAMED, Rules, house

MAX_CONFIG_BYTES = 64 * 1024
_MOST_EXTENDS = 8
_OF_RULES = {"boxes", "joker", *house.NUMBERS}
#: What stable-baselines3 and its Zoo call the settings, and what to write here.
_FROM_SB3 = {
    "n_timesteps": "use 'steps'",
    "total_timesteps": "use 'steps'",
    "ent_coef": "use 'entropy_start' and 'entropy_end', the same for a constant weight",
    "vf_coef": "use 'value_weight'",
    "net_arch": "use 'layers'",
    "policy_kwargs": "use 'layers', or name your own 'network'",
    "policy": "leave it out, and set 'layers' or 'network'",
    "normalize": "leave it out, since inputs are scaled already; 'reward_scale' scales rewards",
    "target_update_interval": "use 'target_interval'",
    "exploration_initial_eps": "use 'explore_start'",
    "exploration_final_eps": "use 'explore_end'",
    "exploration_fraction": "leave it out: 'explore_start' moves to 'explore_end' over all steps",
    "eval_freq": "use 'evaluations', the number of them",
    "n_eval_episodes": "use 'eval_games'",
    **dict.fromkeys(
        ("max_grad_norm", "learning_starts", "train_freq", "gradient_steps", "tau"),
        "it is fixed here, so leave it out, or train with SB3 itself and use from_sb3",
    ),
}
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
    if isinstance(learner, str) and not IMPORT_PATH.fullmatch(learner):
        learner = learner.lower()
    model, settings = _model_of(learner, prefix), settings | {"learner": learner}
    if settings.get("device") == "auto":
        settings["device"] = _best_device()
    for key in settings:
        if key not in model.model_fields:
            raise YatzyError(_why_unknown(key, settings, list(model.model_fields), prefix))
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


def _why_unknown(key: Any, settings: dict[str, Any], keys: list[str], prefix: str) -> str:
    learner, entrants = settings["learner"], settings.get("entrants")
    takers = [name for name, model in CONFIGS.items() if key in model.model_fields]
    if learner == "tournament" and isinstance(entrants, dict):
        if takers:
            inner = [f"entrants.{name}.{key}" for name in entrants]
            return f"'{key}' is set for each entrant: use {' or '.join(inner)}"
        keys = [*keys, *(key for model in CONFIGS.values() for key in model.model_fields)]
    elif key in _FROM_SB3:
        return f"'{prefix}{key}' is stable-baselines3's name: {_FROM_SB3[key]}"
    elif key == "sweep":
        return "this config has a `sweep` section: run it with `yatzy sweep`"
    elif takers:
        return (
            f"the learner {Path(learner).name} takes no '{prefix}{key}': leave it out, "
            f"or use {' or '.join(takers)}"
        )
    return f"unknown config key {shown(f'{prefix}{key}')}: {suggestion(key, dict.fromkeys(keys))}"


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
