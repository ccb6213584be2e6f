"""The state of a user's reward, opponents, network and learner.

A checkpoint holds each one's `state_dict`. Two checks notice other state, and refuse the resume:
whatever has changed since the learner was built must be as it was, and a reward or an opponent
with no `state_dict` must answer its last call as it did.
"""

import copy
import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from yatzy_agents.bots.external import OutsideBot
from yatzy_agents.bots.imports import digest_of_texts
from yatzy_agents.bots.user_code import Code, is_ours
from yatzy_agents.learners.learner import generator_states
from yatzy_agents.learners.opponents import pool_of
from yatzy_agents.training.digests import UNKNOWN, digests
from yatzy_agents.training.torch_setup import OwnGenerators

_TORCHS_OWN = set(vars(torch.nn.Module()))


def _having(attribute: str, parts: dict[str, Any]) -> dict[str, Any]:
    """Those that are objects with it. A method stands for its object."""
    owners = {key: getattr(each, "__self__", each) for key, each in parts.items()}
    return {
        key: x for key, x in owners.items() if hasattr(x, attribute) and not isinstance(x, type)
    }


class _Recorded:
    """A reward or an opponent, which keeps its last call."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self.call, self.last = call, list[Any]()

    def act(self, *arguments: np.ndarray) -> Any:
        self.last = [[each.copy() for each in arguments], generator_states()]
        self.last.append(answer := self.call(*arguments))
        return answer

    __call__ = act

    def repeats(self, arguments: Any, generators: Any, answer: Any) -> bool:
        """It has two tries, since a first call may load something. Processors round differently."""
        for _ in range(2):
            with OwnGenerators(states=generators):
                if np.allclose(self.act(*map(np.copy, arguments)), answer, rtol=1e-5, atol=1e-5):
                    return True
        return False


class UserState:
    """Make it before the learner, and then `watch` that."""

    def __init__(self, code: dict[str, Code]) -> None:
        self.code, self._earlier = code, dict[str, list[str]]()
        self.edited: list[str] = []  # the settings whose code is not that of the checkpoint
        self.unsaved: list[str] = []  # what is known to refuse a resume
        given = {key: each.given for key, each in code.items() if each.given is not None}
        self._first = [
            (x, copy.deepcopy(x.state_dict())) for x in _having("load_state_dict", given).values()
        ]
        self.put_back()  # so that an object has one digest in all its runs
        parted = {
            key: (type(x), _attributes(x)) for key, x in _having("saved_parts", given).items()
        }
        self._given = digests(given | parted)

    def watch(self, learner: Any) -> None:
        self.learner, pool = learner, pool_of(learner)
        self.parts = {f"opponent {n}": x for n, (_, x) in enumerate(pool, 1) if not is_ours(x)}
        if hasattr(learner, "_reward") and "reward" in self.code:
            self.parts["reward"] = learner._reward
        self._keepers, self._calls = _having("load_state_dict", self.parts), dict[str, _Recorded]()
        for key in self.parts.keys() - self._keepers.keys():
            if key == "reward":
                learner._reward = self._calls[key] = _Recorded(learner._reward)
            else:
                name, agent = pool[place := int(key.split()[1]) - 1]
                pool[place] = name, self._calls.setdefault(key, _Recorded(agent.act))
        self._built = self._digests()

    def put_back(self) -> None:
        """The objects that were given are then ready for the next run."""
        for keeper, state in self._first:
            keeper.load_state_dict(copy.deepcopy(state))

    def hashes(self) -> dict[str, str]:
        """By setting, a hash of its code, after those of any earlier edits."""
        hashes = {key: digest_of_texts(code.imports.texts) for key, code in self.code.items()}
        for key, digest in self._given.items():
            hashes[key] = hashlib.sha256(f"{digest}{hashes[key]}".encode()).hexdigest()
        return {key: "+".join([*self._earlier.get(key, ()), x[:8]]) for key, x in hashes.items()}

    def note_edits(self, known: dict[str, str], modules: dict[str, list[str]]) -> None:
        """`known` are the checkpoint's `hashes`, and `modules` those that its code had loaded."""
        for key in modules.keys() & self.code.keys():
            self.code[key].imports.include(modules[key])
        now = self.hashes()
        self.edited = [key for key in now if not known.get(key, now[key]).endswith(now[key])]
        for key in known.keys() & now.keys():
            self._earlier[key] = known[key].split("+")[: None if key in self.edited else -1]

    def saved(self) -> dict[str, Any]:
        """For a checkpoint. A part with no `state_dict` may not have changed at all."""
        now = self._digests()
        changed = {key: x for key, x in now.items() if x != self._built.get(key) or UNKNOWN in x}
        bare = tuple(changed.keys() & {"network", *self._calls})
        self.unsaved = self.unsaved or [name for name in changed if name.startswith(bare)][:1]
        calls = {key: each.last for key, each in self._calls.items() if each.last}
        return {
            "states": {key: each.state_dict() for key, each in self._keepers.items()},
            "calls": {key: [*last[:2], np.asarray(last[2])] for key, last in calls.items()},
            "modules": {key: list(code.imports.modules) for key, code in self.code.items()},
            "changed": changed,
            "unsaved": self.unsaved,
        }

    def load(self, saved: dict[str, Any], hashes: dict[str, str]) -> list[str]:
        """Returns what is not as it was. Edited code may differ in all but its attributes."""
        self.note_edits(hashes, saved["modules"])
        for key in saved["states"].keys() & self._keepers.keys():
            self._keepers[key].load_state_dict(saved["states"][key])
        now = self._digests()
        lost = [name for name, digest in saved["changed"].items() if now.get(name) != digest]
        if self.edited:
            return saved["unsaved"] + [name for name in lost if "." in name and ":" not in name]
        replayed = (
            key for key, last in saved["calls"].items() if not self._calls[key].repeats(*last)
        )
        return (
            saved["unsaved"]
            or lost
            or [f"what makes the {key} answer its last call otherwise" for key in replayed]
        )

    def _digests(self) -> dict[str, str]:
        """By name: of each part's attributes, of its files' globals, and of the part or class."""
        learner, network, code = self.learner, self.learner.network, self.code
        parts = {key: each for key, each in self.parts.items() if not isinstance(each, OutsideBot)}
        declaring = _having("load_state_dict", parts) | _having("saved_parts", parts)
        holders = parts | declaring | ({"learner": learner} if "learner" in code else {})
        if code.keys() & {"network", "learner"}:
            modules = network.named_modules(prefix="network")
            holders |= {name: each for name, each in modules if not is_ours(each)}
        for key in code:
            holders |= {f"{key}: {name}": x for name, x in code[key].imports.modules.items()}
        named = [(f"{key}.{name}", x) for key in holders for name, x in _attributes(holders[key])]
        things = dict(sorted(named, key=lambda item: callable(item[1])))  # data makes a better name
        things |= parts | {key: type(each) for key, each in declaring.items()}
        things |= {key: code[key].found for key in code.keys() & {"network", "learner"}}
        things |= {"network.requires_grad": [x.requires_grad for x in network.parameters()]}
        saved = [learner, learner.optimizer, learner.games, *learner.arrays().values()]
        saved += [*declaring.values(), *network.modules(), *network.parameters()]
        return digests(things, ignored=saved) if code or parts else {}


def edited_objects(code: dict[str, Code], checkpoint: dict[str, Any]) -> list[str]:
    """The settings whose objects are not those with which a checkpoint was made."""
    state = UserState({key: each for key, each in code.items() if each.given is not None})
    state.note_edits(checkpoint["code"], checkpoint["user_state"]["modules"])
    return state.edited


def _attributes(holder: Any) -> list[tuple[str, Any]]:
    kinds = (holder, *type(holder).__mro__)
    left_out = {name for kind in kinds for name in getattr(kind, "saved_parts", ())}
    names = [*getattr(holder, "__dict__", ()), *getattr(holder, "__slots__", ())]
    if isinstance(holder, torch.nn.Module):  # torch's own layers work out some tensors at each pass
        is_torchs = type(holder).__module__.startswith("torch.")
        left_out |= _TORCHS_OWN | {
            x for x in names if is_torchs and torch.is_tensor(vars(holder)[x])
        }
        names += dict(holder.named_buffers(recurse=False))
    own = (name for name in names if name not in left_out and not name.startswith("__"))
    return [(name, getattr(holder, name, None)) for name in own]
