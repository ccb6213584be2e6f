"""Lists the variables that a user's code can reach, with what each holds, and sets them again."""

import collections
import contextlib
import dis
import functools
import hashlib
import io
import json
import pickle
import random
import re
import secrets
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import (
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np
import torch

from yatzy_agents.bots import user_code
from yatzy_agents.learners.learner import Learner
from yatzy_agents.training import plain_values
from yatzy_agents.training.plain_values import CONTAINERS, is_constant

#: The attributes through which a method, a partial function or a decorator calls other code.
_LINKS = ("__self__", "__func__", "__wrapped__", "func", "args", "keywords", "fget")
_MOST_ITEMS = 1000  # of a container whose items are listed as variables of their own
_GLOBAL_GENERATORS = (random.seed.__self__, np.random.random.__self__, torch.default_generator)  # type: ignore[attr-defined]


class Variable(NamedTuple):
    """What a checkpoint holds of one variable."""

    owner: str  # the name of the module, object or container that holds it
    key: Any  # an attribute's name, or a list that holds an item's encoded key
    contents: str | None  # JSON; None if it was deleted

    @property
    def is_restorable(self) -> bool:
        return not (self.contents or "").startswith('["other"')

    @property
    def is_numbers(self) -> bool:
        """Whether it is a number, an array, a tensor, a generator or a `state_dict`."""
        return bool(re.match(r'[-\d]|\["(number|array|tensor|state)"', self.contents or ""))


class Snapshot:
    """All that the `roots` reach, by names such as `reward: mine.calls`. It does not look into the
    `ignored` objects. The installed `packages` count as the user's code."""

    def __init__(
        self, roots: Mapping[str, Any], ignored: Iterable[Any] = (), packages: Iterable[str] = ()
    ) -> None:
        self.variables: dict[str, Variable] = {}
        self.values: dict[str, Any] = {}  # by a variable's or an owner's name
        self.modules: dict[str, set[ModuleType]] = {root: set() for root in roots}
        self._ignored = {id(each): each for each in (*ignored, *_GLOBAL_GENERATORS)}
        self._packages, self._names = set(packages), dict[Any, str]()
        for self._root, value in roots.items():
            waiting = collections.deque([(self._root, "", None, value)])
            while waiting:
                waiting += self._add(*waiting.popleft())

    def contents(self, name: str) -> str | None:
        return self.variables[name].contents if name in self.variables else None

    def changes_since(self, earlier: "Snapshot") -> dict[str, Variable]:
        """Those deleted come first. What is loaded on first use and keeps no state is no change."""
        deleted = {
            name: variable._replace(contents=None)
            for name, variable in reversed(earlier.variables.items())
            if name not in self.variables
            and self.values.get(variable.owner) is (owner := earlier.values.get(variable.owner))
            and not isinstance(owner, ModuleType | None)
        }
        return deleted | {
            name: variable
            for name, variable in self.variables.items()
            if variable.contents != earlier.contents(name)
            and not (variable.contents == '["ignored"]' and earlier.values.get(name) is None)
        }

    def restore(self, later: "Snapshot") -> None:
        """Make the variables hold again what they held here, as far as that can be done."""
        for name, variable in self.changes_since(later).items():
            self.assign(name, variable, in_place=True)

    def assign(self, name: str, variable: Variable, in_place: bool) -> None:
        """Make a variable hold `variable.contents` if it can. A new snapshot shows whether so."""
        with contextlib.suppress(LookupError, TypeError, ValueError, AttributeError, RuntimeError):
            match data := json.loads(variable.contents or "null"):
                case ["same as", first]:
                    value = self.values[first]
                case ["other" | "ignored", *_] if in_place:
                    value = self.values[name]
                case _:
                    value = plain_values.decoded(data, self.values.get(name), in_place)
            self.values[name] = value
            _set(self.values[variable.owner], variable, value)

    def _add(self, name: str, owner: str, key: Any, value: Any) -> Iterator[tuple[Any, ...]]:
        """Note one variable, and give those within its value."""
        place = (id(self.values.get(owner)), json.dumps(key)) if owner else name
        if place in self._names:  # a global that several functions use
            return
        while name in self.values:
            name += "'"
        self._names[place], self.values[name] = name, value
        self._is_users(type(value).__module__)
        data, is_entered = self._described(name, value)
        self.variables[name] = Variable(owner, key, json.dumps(data))
        if is_entered:
            yield from self._within(name, value)

    def _described(self, name: str, value: Any) -> tuple[Any, bool]:
        """Its contents, and whether it has variables of its own."""
        if is_constant(value):
            return plain_values.encoded(value), False
        if id(value) in self._ignored or _keeps_no_state(value):
            return ["ignored"], False
        if (first := self._names.setdefault(id(value), name)) != name:
            return ["same as", first], False
        if isinstance(value, type | FunctionType | ModuleType):
            module = value.__name__ if isinstance(value, ModuleType) else value.__module__
            return ["other", value.__name__], self._is_users(module)
        if _is_saved_whole(value):
            with contextlib.suppress(TypeError):
                data = plain_values.encoded(value)
                if memory := _memory(value):  # views of one array must stay so
                    data.append(self._names.setdefault(memory, name))
                return data, isinstance(value, CONTAINERS)
        elif isinstance(value, CONTAINERS):
            if _has_few_named_items(value):
                keys = value if isinstance(value, dict) else range(len(value))
                return ["other", type(value).__name__, list(map(plain_values.encoded, keys))], True
        elif self._has_plain_attributes(value) or _links(value):
            return ["other", type(value).__name__], True
        return _by_its_pickle(value), False

    def _within(self, name: str, value: Any) -> Iterator[tuple[Any, ...]]:
        if isinstance(value, CONTAINERS) and not _is_saved_whole(value):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield f"{name}[{key!r}]", name, [plain_values.encoded(key)], item
        attributes = _links(value)
        if isinstance(value, type | FunctionType | ModuleType) or self._has_plain_attributes(value):
            attributes |= _attributes(value)
        yield from ((f"{name}.{key}", name, key, each) for key, each in attributes.items())
        if isinstance(value, FunctionType):
            yield from self._of_function(name, value)

    def _of_function(self, name: str, function: FunctionType) -> Iterator[tuple[Any, ...]]:
        """Of its module, only what it names: the rest may be of the script that trains."""
        module = sys.modules.get(function.__globals__.get("__name__", ""))
        if not (module and self._is_users(module.__name__)):
            return
        owner = f"{self._root}: {module.__name__.rpartition('.')[2]}"
        while self.values.setdefault(owner, module) is not module:
            owner += "'"
        steps = [step for code in _with_inner(function.__code__) for step in dis.Bytecode(code)]
        used = {step.argval for step in steps if step.opname.endswith("_GLOBAL")}
        scope = _attributes(module)
        for key in sorted(scope.keys() if "globals" in used else scope.keys() & used):
            yield f"{owner}.{key}", owner, key, scope[key]
        for key in (step.argval for step in steps if step.opname == "IMPORT_NAME"):
            if Path(function.__code__.co_filename).with_name(f"{key}.py").is_file():
                with contextlib.suppress(Exception):  # the call itself will tell of it
                    yield f"{self._root}: {key}", "", None, function.__builtins__["__import__"](key)

    def _has_plain_attributes(self, value: Any) -> bool:
        """Another library's object may hold caches and connections, unless it holds numbers."""
        if isinstance(value, torch.nn.Module | SimpleNamespace | CellType):
            return True
        held = getattr(value, "__dict__", {}).values()
        is_numbers = all(isinstance(each, int | float | np.ndarray | np.number) for each in held)
        return self._is_users(type(value).__module__) or (bool(held) and is_numbers)

    def _is_users(self, name: str | None) -> bool:
        """Whether a module is the user's. If so, it is noted in `modules`."""
        module, top = sys.modules.get(name or ""), str(name).partition(".")[0]
        if module and (
            module in user_code.users_modules
            or top in (*self._packages, "__main__")
            or _is_local(top, getattr(module, "__file__", None))
        ):
            self.modules[self._root].add(module)
            return True
        return False


@functools.cache
def _is_local(top: str, file: str | None) -> bool:
    if not file or top in (*sys.stdlib_module_names, "yatzy_env", "yatzy_agents"):
        return False
    return not {"site-packages", "dist-packages"} & set(Path(file).parts)


def _keeps_no_state(value: Any) -> bool:
    """Such as a log file, the solver or a robot of ours. Games and networks do keep state."""
    is_ours = not callable(value) and user_code.is_ours(value) and not hasattr(value, "step")
    is_read_only = isinstance(value, np.ndarray) and not value.flags.writeable
    return is_ours or is_read_only or isinstance(value, io.IOBase | random.SystemRandom)


def _is_saved_whole(value: Any) -> bool:
    """A container is not, if it holds something that other variables could share."""
    if isinstance(value, CONTAINERS):
        return all(map(is_constant, value.items() if isinstance(value, dict) else value))
    if isinstance(value, torch.nn.Module | Learner):  # a state_dict leaves their attributes out
        return user_code.is_ours(value)
    is_data = isinstance(value, (np.ndarray, torch.Tensor, *plain_values.GENERATORS))
    return is_data or plain_values.has_state_dict(value)


def _has_few_named_items(value: Any) -> bool:
    is_named = all(map(is_constant, value)) if isinstance(value, dict | set) else True
    return is_named and len(value) <= _MOST_ITEMS


def _by_its_pickle(value: Any) -> list[Any]:
    """The pickle shows a change, and is never stored. An iterator without one counts as changed."""
    try:
        return ["other", type(value).__name__, hashlib.sha256(pickle.dumps(value)).hexdigest()]
    except Exception:  # such as a connection, or a generator
        return ["other", type(value).__name__, isinstance(value, Iterator) and secrets.token_hex()]


def _memory(value: Any) -> tuple[str, int] | None:
    if isinstance(value, np.ndarray):
        return "array", id(value if value.base is None else value.base)
    if isinstance(value, torch.Tensor) and value.numel():
        return "tensor", value.untyped_storage().data_ptr()
    return None


def _links(value: Any) -> dict[str, Any]:
    is_code = callable(value) or hasattr(type(value), "__get__")
    return {key: getattr(value, key) for key in _LINKS if is_code and hasattr(value, key)}


def _attributes(value: Any) -> dict[str, Any]:
    found = {
        key: each
        for key, each in getattr(value, "__dict__", {}).items()
        if not key.startswith("__") or isinstance(each, FunctionType)
    }
    if isinstance(value, FunctionType):
        keys: Iterable[str] = ("__closure__", "__defaults__", "__kwdefaults__")
    elif isinstance(value, type):
        keys = ("__bases__",)
    elif isinstance(value, CellType):
        keys = ("cell_contents",)
    else:
        keys = ("__class__", *(key for kind in type(value).__mro__ for key in _slots(kind)))
    for key in keys:
        with contextlib.suppress(AttributeError, ValueError):  # an empty slot or cell
            found[key] = getattr(value, key)
    return found


def _slots(kind: type) -> list[str]:
    members = vars(kind) if "__slots__" in vars(kind) else {}
    return [key for key, each in members.items() if isinstance(each, MemberDescriptorType)]


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _set(owner: Any, variable: Variable, value: Any) -> None:
    """Past any __setattr__ of the owner's own, such as a frozen dataclass has."""
    base: Any = type if isinstance(owner, type) else object
    is_item = isinstance(variable.key, list)
    key = plain_values.decoded(variable.key[0]) if is_item else variable.key
    if variable.contents is None:
        owner.__delitem__(key) if is_item else base.__delattr__(owner, key)
    elif not is_item:
        base.__setattr__(owner, key, value)
    elif not isinstance(owner, dict) and key == len(owner):
        owner.append(value)
    else:
        owner[key] = value
