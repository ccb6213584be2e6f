"""Reads what earlier releases stored in runs, checkpoints and sweeps.

In `yatzy-run` 1, `yatzy-sweep` 1 and `yatzy-checkpoint` 1 and 2, `ppo` meant today's `sb3-ppo`.
Every learner had Adam, a linear schedule and no late starts.
"""

import ast
import base64
import collections
import contextlib
import copy
import hashlib
import importlib
import io
import json
import random
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from yatzy_agents.bots.user_code import file_of
from yatzy_agents.learners.settings import against_repeats

_ROOT = re.compile(r"(opponent \d+|\w+)(?:('s class|: agent)|: (\w+)'*)?")
_STEP = re.compile(r"\.(\w+)'*|\[(.+?)\]'*(?=[.\[]|$)")
_KINDS = vars(collections) | {"dict": dict, "list": list, "set": set}
#: Stored settings are complete, so these keys show which of our configs a learner's builds on.
_OF_EPISODES, _OF_TURNS = {"opponent", "reward_scale"}, {"uppers", "leads"}


def migrated(settings: Mapping[str, Any], has_old_ppo: bool) -> dict[str, Any]:
    """The same run in today's words. Settings that are up to date stay as they are."""
    own = dict(settings)
    if isinstance(entrants := settings.get("entrants"), dict):
        own["entrants"] = {
            name: migrated(each, has_old_ppo) if isinstance(each, dict) else each
            for name, each in entrants.items()
        }
    if not has_old_ppo:  # until it had `close_games`, ours could repeat turns move by move
        is_old = settings.get("repeats") and "close_games" not in settings
        return own | ({"repeats": 1} if is_old and against_repeats(settings) else {})
    if settings.get("learner", "ppo") == "ppo" and "repeats" not in settings:
        own["learner"] = "sb3-ppo"
    added: dict[str, Any] = {}
    if settings.keys() >= _OF_EPISODES or ("box_noise" in settings and settings.keys() & _OF_TURNS):
        added = {"optimizer": "adam", "schedule": "linear"}
    if settings.keys() >= _OF_EPISODES:
        added["late_starts"] = 0.0
    return own | {key: value for key, value in added.items() if key not in settings}


def migrate_checkpoint(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """One to resume from. Version 1 knew one rule set, and held the games among the arrays."""
    version, learner = checkpoint["version"], checkpoint["learner"]
    if version == 1:
        checkpoint["config"]["rules"] = "forced-joker"
        learner["games"] = learner["arrays"].pop("games") | learner["arrays"].pop("cards")
    if version < 4:
        checkpoint["config"] = migrated(checkpoint["config"], has_old_ppo=version < 3)
        learner.setdefault("python_random", random.Random(checkpoint["config"]["seed"]).getstate())
        learner["numpy_random"] = ("MT19937", *learner["numpy_random"])
        checkpoint["variables"] = checkpoint.pop("user_state", None)
    return checkpoint


def loaded_with_new_critic(learner: Any, state: dict[str, Any]) -> bool:
    """Before version 4, `ppo` had no values between turns. Where it now needs them, this loads a
    stored state's policy and steps alone, and fits the rest to that policy."""
    if getattr(learner.network, "between_turns", None) is None:
        return False
    policy = {name: each for name, each in state["network"].items() if name.startswith("actor.")}
    learner.policy.load_state_dict({x.removeprefix("actor."): policy[x] for x in policy})
    learner.steps = state["steps"]
    if learner.steps < learner.config.steps:
        learner.fit_critic()
    return True


def without_named_files(hashes: dict[str, str], code: Mapping[str, Any]) -> dict[str, str]:
    """Until checkpoints held them, a hash was of only the file that its setting names. If that file
    is unchanged, it is taken that all are."""
    files = {key: file_of(each, key) for key, each in code.items() if each.given is None}
    now = {key: hashlib.sha256(file.read_bytes()).hexdigest()[:8] for key, file in files.items()}
    return {key: each for key, each in hashes.items() if key in now and each != now[key]}


def restore_variables(saved: dict[str, Any], state: Any) -> list[str]:
    """Version 3 held each variable as JSON, under a path such as `reward: mine.table['calls']`.

    Returns those that changed in the run, and cannot be put back in this `UserState`. The others
    may have been drawn at an import, and count only if the code is as it was.
    """
    texts = {path: x for each in state.code.values() for path, x in each.imports.texts.items()}
    is_same = saved["code"] == hashlib.sha256(b"".join(sorted(texts.values()))).hexdigest()
    variables, lost = (saved["unchanged"] if is_same else {}) | saved["changed"], []
    for path, (owner, key, text, in_place) in variables.items():
        try:
            data, old = json.loads(text or "null"), None
            with contextlib.suppress(AttributeError, LookupError):  # it was made during the run
                old = _variable(path, state)
            is_alias = isinstance(data, list) and data[0] == "same as"
            value = _variable(data[1], state) if is_alias else _decoded(data, old, in_place)
            if value is not old or value is None:
                _assign(_variable(owner, state), key, value, is_deleted=text is None)
        except (ImportError, LookupError, TypeError, ValueError, AttributeError, RuntimeError):
            lost += [path] if path in saved["changed"] else []
    is_own = "state_dict" in vars(type(state.learner))  # it may hold them in another form
    return [path for path in lost if not (is_own and path.startswith("learner."))]


def _variable(path: str, state: Any) -> Any:
    root: Any = _ROOT.match(path)
    key, kind, module = root.groups()
    if module:
        with (imports := state.code[key].imports).opened():
            names = (name for name in imports.modules if name.endswith(f".{module}"))
            found: Any = importlib.import_module(next(names, module))
    elif key == "learner" and not kind:
        found = state.learner
    else:
        found = state.parts[key] if kind == ": agent" else state.code[key].found
    for name, item in _STEP.findall(path[root.end() :]):
        found = getattr(found, name) if name else found[ast.literal_eval(item)]
    return found


def _assign(owner: Any, key: Any, value: Any, is_deleted: bool) -> None:
    """`key` is an attribute's name, or a list that holds an item's."""
    base: Any = type if isinstance(owner, type) else object  # past a frozen dataclass's guard
    if not isinstance(key, list):
        base.__delattr__(owner, key) if is_deleted else base.__setattr__(owner, key, value)
    elif is_deleted:
        del owner[_decoded(key[0])]
    elif not isinstance(owner, dict) and key[0] == len(owner):
        owner.append(value)
    else:
        owner[_decoded(key[0])] = value


def _decoded(data: Any, old: Any = None, in_place: bool = False) -> Any:
    """If `in_place` it is written into `old`, so that all who hold that follow."""
    import torch

    match data:
        case ["bytes", text]:
            return bytes.fromhex(text)
        case ["number" | "array" | "tensor" as kind, text, *_]:
            array = np.load(io.BytesIO(base64.b64decode(text)))
            new = torch.tensor(array) if kind == "tensor" else array
            if kind == "number" or not in_place:
                return array[()] if kind == "number" else new
            (old.data if kind == "tensor" else old)[...] = new
        case ["state", state, None]:
            old.load_state_dict(_decoded(state))
        case ["state", state, kind]:
            makers = np.random.default_rng, np.random.RandomState, random.Random, torch.Generator
            old, state = old if in_place else makers[kind](), _decoded(state)
            if kind == 0:
                old.bit_generator.state = state
            else:
                old.setstate(state) if kind == 2 else old.set_state(state)
        case ["container", parts, "tuple", _]:
            return tuple(map(_decoded, parts))
        case ["container", parts, kind, length]:
            if type(old).__name__ != kind:
                old = collections.deque(maxlen=length) if kind == "deque" else _KINDS[kind]()
            (old := old if in_place else copy.copy(old)).clear()
            items = dict(map(_decoded, parts)) if isinstance(old, dict) else map(_decoded, parts)
            old.update(items) if isinstance(old, dict | set) else old.extend(items)
        case ["other", _] | ["other", _, list()] | ["ignored"] if in_place:
            pass  # its own variables follow
        case list():
            raise TypeError(data[0])
        case _:
            return data
    return old
