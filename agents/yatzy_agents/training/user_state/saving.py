"""The state of a user's reward, network, opponents and learner: a checkpoint saves it, and a run
leaves it as it was."""

import hashlib
import sys
from pathlib import Path
from typing import Any

from yatzy_agents.bots import user_code
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.learner import Learner, seed_generators
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.players.loading import is_users
from yatzy_agents.training.config import CONFIGS
from yatzy_agents.training.user_state import holders, plain_values
from yatzy_agents.training.user_state.search import StateSearch


class UserState:
    """Make it before the learner, and then `watch` that."""

    def __init__(self, config: LearnerConfig) -> None:
        reward, network = (getattr(config, key, None) for key in ("reward", "network"))
        bots = [
            user_code.parts_of(source)[0]
            for source in getattr(config, "opponents", ())
            if is_users(source)
        ]
        places = [*bots, *([user_code.parts_of(reward)[0]] if reward else [])]
        self._search = StateSearch(
            place.partition(".")[0] for place in places if not place.endswith(".py")
        )
        seed_generators(config.seed)  # for what a file draws as it is imported
        if reward:
            self._search.add("reward", user_code.find(reward, "reward"))
        if network:
            self._search.add("network", user_code.find(network, "network"))
        for place in bots:
            self._search.add("opponent", user_code.module_of(place, "agent"))
        #: What only a user's learner reaches. It may save that in its own way.
        self._of_learner: set[str] = set()
        if config.learner not in CONFIGS:
            self._add_of_learner("learner_class", learner_class(config.learner))
        self._shared = list(self._search.found.values())  # with other runs of this process

    def watch(self, learner: Learner) -> None:
        """Add the objects that were made for this learner."""
        search, episodes = self._search, getattr(learner, "episodes", None)
        saved = learner.network.state_dict(keep_vars=True) | learner.arrays()
        for name, thing in saved.items():
            search.pass_over(f"saved.{name}", thing)
        for name in ("optimizer", "config", "games", "episodes", "_finished"):
            search.pass_over(f"learner.{name}", getattr(learner, name, None))
        modules = dict(learner.network.named_modules(prefix="network"))
        for name, module in modules.items():
            if not search.is_users(type(module).__module__):
                search.pass_over(name, module)
        for name, module in modules.items():
            search.add(name, module)
        for place, (_, agent) in enumerate(getattr(episodes, "pool", ())):
            if not user_code.is_ours(agent):
                search.add(f"opponents[{place}]", agent)
        if learner.config.learner not in CONFIGS:
            self._add_of_learner("learner", learner)

    def _add_of_learner(self, name: str, root: Any) -> None:
        before = set(self._search.found)
        self._search.watches_libraries = False
        self._search.add(name, root)
        self._search.watches_libraries = True
        self._of_learner |= self._search.found.keys() - before

    def saved(self) -> dict[str, Any]:
        """For a checkpoint. `unsaved` names what changed, and has no plain form."""
        writer = plain_values.Writer(self._search)
        changes, constants, unsaved = [], [], []
        for name, holder in self._search.found.items():
            if not holder.has_changed():
                if isinstance(holder, holders.Array) and holder.first.dtype != object:
                    constants.append((name, holder.first))
                continue
            for shown, contents in _separately(name, holder):
                try:
                    if isinstance(holder, holders.Opaque):
                        raise plain_values.CannotSave(type(holder.thing).__name__)
                    changes.append((name, writer.plain(contents)))
                except plain_values.CannotSave as error:
                    if name not in self._of_learner:
                        unsaved.append(f"{shown} ({error})")
        return {
            "changes": changes,
            # Arrays that have not changed, and yet may be drawn anew by each import.
            "constants": [(name, writer.plain(array)) for name, array in constants],
            "code": self._code(),
            "unsaved": unsaved,
        }

    def load(self, saved: dict[str, Any]) -> None:
        reader, found = plain_values.Reader(self._search), self._search.found
        constants = saved["constants"] if saved["code"] == self._code() else []
        for name, plain in (*saved["changes"], *constants):
            found[name].write(reader.value(plain))

    def changed(self) -> list[str]:
        """What has changed so far, apart from the learner's own."""
        return [
            shown
            for name, holder in self._search.found.items()
            if name not in self._of_learner and holder.has_changed()
            for shown, _ in _separately(name, holder)
        ]

    def undo(self) -> None:
        """Put all back, for the next run in this process. Files whose state cannot be put back
        are imported anew."""
        changed = [holder for holder in self._shared if holder.has_changed()]
        for holder in changed:
            holder.undo()
        if any(isinstance(holder, holders.Opaque) for holder in changed):
            for name in self._search.modules.keys() - {"__main__"}:
                sys.modules.pop(name, None)

    def _code(self) -> str:
        files = [Path(getattr(each, "__file__", "")) for each in self._search.modules.values()]
        return hashlib.sha256(b"".join(x.read_bytes() for x in files if x.is_file())).hexdigest()


def _separately(name: str, holder: holders.Holder) -> list[tuple[str, Any]]:
    """A holder's changes, variable by variable, each with its name for a message."""
    if not isinstance(holder, holders.Attributes):
        return [(name, holder.changes())]
    return [
        (f"{name.partition(':')[0]}.{key}", {key: value})
        for key, value in holder.changes().items()
        if not plain_values.is_loaded_again(value)
    ]
