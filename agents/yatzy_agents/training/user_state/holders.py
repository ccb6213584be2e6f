"""The places in which Python code can keep state, each with a way to read and to write it."""

import collections
import copy
import pickle
import random
from collections.abc import Iterable, Iterator, Mapping
from types import MemberDescriptorType
from typing import Any

import numpy as np
import torch
from torch import Tensor

SCALARS = (type(None), bool, int, float, str, bytes)
COLLECTIONS = (dict, list, set, collections.deque)
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random, torch.Generator)
#: In place of the value of a variable that does not exist.
UNSET = object()
Parts = Iterable[tuple[str, Any]]


def _is_same(first: Any, second: Any) -> bool:
    is_scalar = type(first) is type(second) and type(first) in SCALARS
    return first is second or (is_scalar and first == second)


class Holder:
    """Remembers what an object held at first. The objects within it have holders of their own."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing
        self.first = self.read()

    def read(self) -> Any:
        return None

    def write(self, contents: Any) -> None:
        """Make the object hold what `read` or `changes` gave."""

    def has_changed(self) -> bool:
        return False

    def changes(self) -> Any:
        return self.read()

    def undo(self) -> None:
        self.write(self.first)

    def parts(self) -> Parts:
        """The objects within it, each with the ending that names it."""
        return ()


class Attributes(Holder):
    """Of an object, a class, a function or a module. With `names`, only those."""

    def __init__(self, thing: Any, names: Iterable[str] | None = None) -> None:
        self._names = names and list(names)
        super().__init__(thing)

    def read(self) -> dict[str, Any]:
        thing = self.thing
        if self._names:
            return {name: getattr(thing, name) for name in self._names if hasattr(thing, name)}
        slots = [
            name
            for kind in type(thing).__mro__
            for name, member in vars(kind).items()
            if "__slots__" in vars(kind) and isinstance(member, MemberDescriptorType)
        ]
        found = {name: getattr(thing, name) for name in slots if hasattr(thing, name)}
        found |= getattr(thing, "__dict__", {})
        return {
            name: value
            for name, value in found.items()
            if not name.startswith("__") or (isinstance(thing, type) and callable(value))
        }

    def write(self, contents: Mapping[str, Any]) -> None:
        # Past any __setattr__ of its own, such as a frozen dataclass has.
        base: Any = type if isinstance(self.thing, type) else object
        for name, value in contents.items():
            if value is not UNSET:
                base.__setattr__(self.thing, name, value)
            elif hasattr(self.thing, name):
                base.__delattr__(self.thing, name)

    def changes(self) -> dict[str, Any]:
        """Only the variables that changed, so that an edit of a constant counts at a resume."""
        now = dict.fromkeys(self.first, UNSET) | self.read()
        return {
            name: value
            for name, value in now.items()
            if not _is_same(value, self.first.get(name, UNSET))
        }

    def has_changed(self) -> bool:
        return bool(self.changes())

    def undo(self) -> None:
        self.write({name: self.first.get(name, UNSET) for name in self.changes()})

    def parts(self) -> Parts:
        return ((f".{name}", value) for name, value in self.first.items())


class Cell(Holder):
    """A variable of a closure."""

    def read(self) -> Any:
        try:
            return self.thing.cell_contents
        except ValueError:
            return UNSET

    def write(self, contents: Any) -> None:
        if contents is UNSET:
            del self.thing.cell_contents
        else:
            self.thing.cell_contents = contents

    def has_changed(self) -> bool:
        return not _is_same(self.read(), self.first)

    def parts(self) -> Parts:
        return [("", self.first)]


class Collection(Holder):
    """It reads as a list. Of a dict, that holds keys and values in turn."""

    def read(self) -> list[Any]:
        if isinstance(self.thing, dict):
            return [each for pair in self.thing.items() for each in pair]
        return list(self.thing)

    def write(self, contents: list[Any]) -> None:
        self.thing.clear()
        if isinstance(self.thing, dict):
            for key, value in zip(contents[::2], contents[1::2], strict=True):
                self.thing[key] = value
        elif isinstance(self.thing, set):
            self.thing.update(contents)
        else:
            self.thing.extend(contents)

    def has_changed(self) -> bool:
        now = self.read()
        return len(now) != len(self.first) or not all(map(_is_same, now, self.first))

    def parts(self) -> Parts:
        if isinstance(self.thing, dict):
            return (
                (f"[{key!r}]" if type(key) in SCALARS else f"[{place}]", value)
                for place, (key, value) in enumerate(self.thing.items())
            )
        return ((f"[{place}]", value) for place, value in enumerate(self.first))


class Array(Holder):
    """Of NumPy or of torch. It is written in place, so that its views follow."""

    def read(self) -> Any:
        thing = self.thing
        return thing.detach().clone() if isinstance(thing, Tensor) else np.array(thing)

    def write(self, contents: Any) -> None:
        if not self._holds(contents):
            with torch.no_grad():
                self.thing[...] = contents

    def has_changed(self) -> bool:
        return not self._holds(self.first)

    def _holds(self, contents: Any) -> bool:
        if isinstance(self.thing, Tensor):
            return torch.equal(self.thing, contents)
        return self.thing.tobytes() == contents.tobytes()


class RandomGenerator(Holder):
    def read(self) -> Any:
        match self.thing:
            case np.random.Generator():
                return self.thing.bit_generator.state
            case np.random.RandomState():
                return self.thing.get_state(legacy=False)
            case random.Random():
                return self.thing.getstate()
        return self.thing.get_state()

    def write(self, contents: Any) -> None:
        match self.thing:
            case np.random.Generator():
                self.thing.bit_generator.state = contents
            case random.Random():
                self.thing.setstate(contents)
            case _:
                self.thing.set_state(contents)

    def has_changed(self) -> bool:
        return True  # even one that has not drawn yet may have a seed from the system


class StateDict(Holder):
    """An object that says itself what its state is."""

    def read(self) -> Any:
        return copy.deepcopy(self.thing.state_dict())

    def write(self, contents: Any) -> None:
        self.thing.load_state_dict(contents)

    def has_changed(self) -> bool:
        return True


class Opaque(Holder):
    """A library's object, which cannot be written. Its pickle, never loaded, shows a change."""

    def read(self) -> bytes | None:
        try:
            return pickle.dumps(self.thing)
        except Exception:  # such as a connection, or a log's writer
            return None

    def has_changed(self) -> bool:
        if self.first is None:
            return isinstance(self.thing, Iterator)
        return self.read() != self.first
