"""Finds all that a user's function or object can reach and keep state in."""

import collections
import contextlib
import dis
import functools
import inspect
import io
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.bots import user_code
from yatzy_agents.learners.learner import Learner
from yatzy_agents.training.user_state import holders
from yatzy_agents.training.user_state.holders import Holder, Parts

_INSTALLED = {"site-packages", "dist-packages"}
#: A run stores the global generators itself, and the system's has no state.
_GLOBAL_GENERATORS = (
    random.seed.__self__,  # type: ignore[attr-defined]
    np.random.random.__self__,  # type: ignore[attr-defined]
    torch.default_generator,
)


class StateSearch:
    """`found` has a holder for each object, under the name by which it was first reached."""

    def __init__(self, packages: Iterable[str] = ()) -> None:
        """`packages` are installed, and count as the user's all the same."""
        self.found: dict[str, Holder] = {}
        self.names: dict[int, str] = {}  # by the id of the object
        self.modules: dict[str, ModuleType] = {}  # the user's, by their names
        self.watches_libraries = True  # whether to notice a change in a library's object
        self._packages = set(packages)
        self._globals: set[tuple[int, str]] = set()
        self._waiting: collections.deque[tuple[str, Any]] = collections.deque()

    def add(self, name: str, root: Any) -> None:
        self._waiting.append((name, root))
        while self._waiting:
            name, thing = self._waiting.popleft()
            if type(thing) in holders.SCALARS or id(thing) in self.names:
                continue
            if isinstance(thing, tuple):
                self._follow(name, ((f"[{place}]", each) for place, each in enumerate(thing)))
            elif thing is not holders.UNSET:
                holder = self._holder(name, thing)
                self.names[id(thing)] = name = self._keep(name, holder)
                self._follow(name, holder.parts())
                self._follow(name, self._links(thing))

    def pass_over(self, name: str, thing: Any) -> None:
        """Name an object that something else saves, and do not look into it."""
        if id(thing) not in self.names:
            self.names[id(thing)] = self._keep(name, Holder(thing))

    def is_users(self, module_name: str | None) -> bool:
        module, top = sys.modules.get(module_name or ""), str(module_name).partition(".")[0]
        if module in user_code.users_modules:
            return True
        if module is None or top in sys.stdlib_module_names or top in ("yatzy_env", "yatzy_agents"):
            return False
        file = getattr(module, "__file__", None)
        is_local = file and not _INSTALLED & set(Path(file).parts)
        return bool(is_local) or top in (*self._packages, "__main__")

    def _keep(self, name: str, holder: Holder) -> str:
        while name in self.found:
            name += "'"
        self.found[name] = holder
        return name

    def _follow(self, name: str, parts: Parts) -> None:
        self._waiting += ((name + ending, part) for ending, part in parts)

    def _holder(self, name: str, thing: Any) -> Holder:
        kind = type(thing)
        if isinstance(thing, ModuleType):
            if not self.is_users(thing.__name__):
                return Holder(thing)
            self.modules[thing.__name__] = thing
            return holders.Attributes(thing)
        if isinstance(thing, type | FunctionType):
            return holders.Attributes(thing) if self.is_users(thing.__module__) else Holder(thing)
        if isinstance(thing, CellType):
            return holders.Cell(thing)
        if _has_state_dict(thing):
            return holders.StateDict(thing)
        if isinstance(thing, holders.COLLECTIONS):
            if self.is_users(kind.__module__):
                self._track(name, holders.Attributes(thing))
            return holders.Collection(thing)
        if isinstance(thing, Tensor) or (isinstance(thing, np.ndarray) and thing.flags.writeable):
            return holders.Array(thing)
        if isinstance(thing, random.SystemRandom) or any(thing is x for x in _GLOBAL_GENERATORS):
            return Holder(thing)
        if isinstance(thing, holders.GENERATORS):
            return holders.RandomGenerator(thing)
        if self._is_made_of_attributes(thing):
            return holders.Attributes(thing)
        if user_code.is_ours(thing) or isinstance(thing, io.IOBase) or _wrapped(thing):
            return Holder(thing)
        return holders.Opaque(thing) if self.watches_libraries else Holder(thing)

    def _is_made_of_attributes(self, thing: Any) -> bool:
        """A library's object may hold caches and connections, so only plain ones are entered."""
        if isinstance(thing, torch.nn.Module | torch.optim.Optimizer | SimpleNamespace | Learner):
            return True
        if self.is_users(type(thing).__module__):
            return True
        values = getattr(thing, "__dict__", {}).values()
        is_numbers = all(isinstance(each, int | float | np.ndarray | np.number) for each in values)
        return bool(values) and is_numbers

    def _links(self, thing: Any) -> Iterator[tuple[str, Any]]:
        """What an object leads to, apart from what it holds."""
        yield from _wrapped(thing)
        if isinstance(thing, type):
            yield from ((f".{base.__name__}", base) for base in thing.__bases__)
        elif isinstance(thing, FunctionType):
            if self.is_users(thing.__module__):
                yield from self._function_links(thing)
        elif self.is_users(type(thing).__module__):
            yield f".{type(thing).__name__}", type(thing)

    def _function_links(self, function: FunctionType) -> Iterator[tuple[str, Any]]:
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        yield from ((f".{name}", cell) for name, cell in cells)
        yield ".defaults", function.__defaults__
        yield ".keyword_defaults", function.__kwdefaults__
        if module := sys.modules.get(function.__globals__.get("__name__", "")):
            codes = list(_with_inner(function.__code__))
            self._add_globals(module, sorted({name for code in codes for name in code.co_names}))
            self._waiting += _imported_within(function, codes)

    def _add_globals(self, module: ModuleType, names: list[str]) -> None:
        """Only those that the code names: the rest may be of the script that trains."""
        if not self.is_users(module.__name__):
            return
        self.modules[module.__name__] = module
        short = module.__name__.rpartition(".")[2]
        if "globals" in names:
            self._waiting.append((short, module))
        for name in names:
            if (id(module), name) not in self._globals and not name.startswith("__"):
                self._globals.add((id(module), name))
                holder = holders.Attributes(module, [name])
                self._keep(f"{short}:{name}", holder)
                self._follow(short, holder.parts())

    def _track(self, name: str, holder: Holder) -> None:
        self._follow(self._keep(f"{name}:attributes", holder), holder.parts())


def _has_state_dict(thing: Any) -> bool:
    """That of a torch module, or of a learner, may leave out its plain attributes."""
    if isinstance(thing, torch.nn.Module | torch.optim.Optimizer | Learner):
        return False
    return all(hasattr(type(thing), name) for name in ("state_dict", "load_state_dict"))


def _wrapped(thing: Any) -> list[tuple[str, Any]]:
    """What a method, a partial function, a property or a decorator's result stands for."""
    if isinstance(thing, MethodType):
        return [(".self", thing.__self__), (".function", thing.__func__)]
    if isinstance(thing, BuiltinMethodType) or inspect.ismethodwrapper(thing):
        return [(".self", thing.__self__)]
    if isinstance(thing, functools.partial):
        return [(".func", thing.func), (".args", thing.args), (".keywords", thing.keywords)]
    if isinstance(thing, property):
        return [(".get", thing.fget), (".set", thing.fset)]
    if isinstance(thing, functools.cached_property):
        return [(".func", thing.func)]
    if inspect.getattr_static(thing, "__wrapped__", None) and not isinstance(thing, type):
        return [(".wrapped", thing.__wrapped__)]
    return []


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _imported_within(function: FunctionType, codes: list[CodeType]) -> Iterator[tuple[str, Any]]:
    """The neighbouring files that a function imports only when it is called."""
    folder = Path(function.__code__.co_filename).parent
    steps = (step for code in codes for step in dis.get_instructions(code))
    for name in (step.argval for step in steps if step.opname == "IMPORT_NAME"):
        if (folder / f"{name}.py").is_file():
            with contextlib.suppress(Exception):  # the call itself will tell of it
                yield name, function.__builtins__["__import__"](name)
