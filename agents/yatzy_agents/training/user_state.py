"""The state of a user's reward, network, opponents and learner. A checkpoint holds what it can of
that, and a resume is refused unless every variable then is as it was."""

import hashlib
import itertools
import sys
from pathlib import Path
from typing import Any

from yatzy_agents.bots import user_code
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.learner import Learner, seed_generators
from yatzy_agents.learners.opponents import opponents_of
from yatzy_agents.learners.settings import CONFIGS, LearnerConfig
from yatzy_agents.players.loading import is_users
from yatzy_agents.training.variables import Snapshot, Variable
from yatzy_env.errors import YatzyError

CURE = (
    "keep such state in numbers, arrays or tensors, or in an object with state_dict() and "
    "load_state_dict()"
)


class UserState:
    """Make it before the learner, and then `watch` that."""

    def __init__(self, config: LearnerConfig) -> None:
        seed_generators(config.seed)  # for what a file draws as it is imported
        self._bots = {
            f"opponent {place + 1}": source
            for place, source in enumerate(getattr(config, "opponents", ()))
            if is_users(source)
        }
        named = {key: name for key in ("reward", "network") if (name := getattr(config, key, None))}
        self._roots = {key: user_code.find(name, key) for key, name in named.items()}
        self._roots |= {key: _bots_code(source) for key, source in self._bots.items()}
        if config.learner not in CONFIGS:
            self._roots["learner's class"] = learner_class(config.learner)
        names = [named.get("reward", ""), config.learner, *self._bots.values()]
        self._packages = [name.split(":")[0].split(".")[0] for name in names if _is_module(name)]
        self._packages = [name for name in self._packages if not name.startswith("yatzy_")]
        self._learner: Any = None
        self._imported = self._built = self._snapshot()

    def watch(self, learner: Learner) -> None:
        self._learner = learner
        self._built = self._snapshot()

    def saved(self) -> dict[str, Any]:
        """For a checkpoint: what changed, and the numbers that another import might draw anew."""
        now = self._snapshot()
        changed = now.changes_since(self._built)
        drawn = {
            name: variable
            for name, variable in now.variables.items()
            if name in self._imported.variables and name not in changed and variable.is_numbers
        }
        return {
            "changed": self._stored(changed, now),
            "unchanged": self._stored(drawn, now),
            "code": _digest(self._imported),
        }

    def _stored(self, variables: dict[str, Variable], now: Snapshot) -> dict[str, Any]:
        return {
            name: (*variable, now.values.get(name) is self._built.values.get(name))
            for name, variable in variables.items()
        }

    def load(self, saved: dict[str, Any]) -> list[str]:
        """Returns the variables that it could not put back. An edit of a constant counts."""
        is_edited = saved["code"] != _digest(self._imported)
        stored, now = ({} if is_edited else saved["unchanged"]) | saved["changed"], self._snapshot()
        wanted = {name: Variable(*entry[:-1]) for name, entry in stored.items()}
        for name, variable in wanted.items():
            if variable != now.variables.get(name):
                now.assign(name, variable, in_place=stored[name][-1])
        now = self._snapshot()
        return [
            name
            for name, variable in wanted.items()
            if variable.contents != now.contents(name) and (name in now.variables or not is_edited)
        ]

    def changes(self) -> dict[str, tuple[Any, Variable]]:
        """Each variable that changed since the learner was built, with its value then."""
        changed = self._snapshot().changes_since(self._built)
        return {name: (self._built.values.get(name), each) for name, each in changed.items()}

    def is_left_to_learner(self, name: str) -> bool:
        """Whether a `state_dict` of the learner's own may hold this variable in another form."""
        return name.startswith("learner.") and not user_code.is_ours(self._learner.state_dict)

    def rewind(self) -> None:
        """Put back what changed since the learner was built."""
        self._built.restore(self._snapshot())

    def close(self) -> None:
        """Leave the code as it was imported, for the next run of this process. Files whose state
        cannot be put back will be imported anew."""
        self._learner, self._bots = None, {}
        self._imported.restore(self._snapshot())
        if self._snapshot().changes_since(self._imported):
            for name in {each.__name__ for each in _modules(self._imported)} - {"__main__"}:
                sys.modules.pop(name, None)

    def _snapshot(self) -> Snapshot:
        roots, ignored = dict(self._roots), []
        if learner := self._learner:
            ignored = _saved_by(learner)
            for name, module in learner.network.named_modules(prefix="learner.network"):
                is_torchs = type(module).__module__.startswith("torch.")
                if not (is_torchs or user_code.is_ours(module)):
                    roots[name] = module
            for place, agent in enumerate(opponents_of(learner)):
                if (key := f"opponent {place + 1}") in self._bots:
                    roots[f"{key}: agent"] = agent
            if learner.config.learner not in CONFIGS:
                roots["learner"] = learner
        snapshot = Snapshot(roots, ignored, self._packages)
        _check_apart(self._bots, snapshot)
        return snapshot


def _is_module(name: str) -> bool:
    return bool(user_code.IMPORT_PATH.fullmatch(name)) and ".py:" not in name


def _bots_code(source: str) -> Any:
    place, attribute = user_code.parts_of(source)
    return user_code.find(source, "agent") if attribute else user_code.module_of(place, "agent")


def _saved_by(learner: Learner) -> list[Any]:
    network = learner.network
    parts = [getattr(learner, name, None) for name in learner.saved_parts]
    parts += [*network.state_dict(keep_vars=True).values(), *learner.arrays().values()]
    parts += filter(user_code.is_ours, network.modules())
    if not user_code.is_ours(learner.state_dict):
        parts += learner.state_dict().values()
    return parts


def _modules(snapshot: Snapshot) -> set[Any]:
    return set().union(*snapshot.modules.values())


def _digest(snapshot: Snapshot) -> str:
    files = [Path(getattr(module, "__file__", None) or "") for module in _modules(snapshot)]
    texts = sorted(file.read_bytes() for file in files if file.is_file())
    return hashlib.sha256(b"".join(texts)).hexdigest()


def _check_apart(bots: dict[str, str], snapshot: Snapshot) -> None:
    """Opponents share this process, in which one name, as in a pickle, has one module."""
    folders = {key: user_code.file_of(source, "agent")[0].parent for key, source in bots.items()}
    for (key, own), (rival, other) in itertools.permutations(folders.items(), 2):
        for module in snapshot.modules[key] | snapshot.modules.get(f"{key}: agent", set()):
            file = Path(getattr(module, "__file__", None) or "").resolve()
            is_rivals = file.is_relative_to(other) and not file.is_relative_to(own)
            if is_rivals and (own / file.relative_to(other)).exists():
                raise YatzyError(
                    f"the opponent {bots[key]} would play with the {file.name} of {bots[rival]}: "
                    "rename that file in one of the two"
                )
