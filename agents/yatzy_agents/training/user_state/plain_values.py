"""Turns a user's values into tensors and plain values for a checkpoint, and back.

An object that the user's code held from the start is written as its name, and a new one that is
met twice as its number. So two variables that shared an object share it again.
"""

import collections
import io
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.bots import user_code
from yatzy_agents.training.user_state import holders
from yatzy_agents.training.user_state.search import StateSearch

#: The classes of which a resume can make a new object, and fill it.
_MAKERS: dict[type, Callable[[], Any]] = {
    dict: dict,
    list: list,
    set: set,
    collections.OrderedDict: collections.OrderedDict,
    collections.Counter: collections.Counter,
    np.random.RandomState: np.random.RandomState,
    random.Random: random.Random,
    torch.Generator: torch.Generator,
}
_BY_NAME = {kind.__name__: maker for kind, maker in _MAKERS.items()}
_FACTORIES = {kind.__name__: kind for kind in (int, float, list, dict, set)}
_BIT_GENERATORS = {
    kind.__name__: kind
    for kind in (np.random.PCG64, np.random.MT19937, np.random.Philox, np.random.SFC64)
}


class CannotSave(Exception):
    """Its argument is the name of the class that has no plain form."""


def is_loaded_again(value: Any) -> bool:
    """Whether it is such as the solver or an open file, which code gets on first use."""
    return user_code.is_ours(value) or isinstance(value, io.IOBase)


def _holder(thing: Any) -> holders.Holder:
    if isinstance(thing, holders.COLLECTIONS):
        return holders.Collection(thing)
    if isinstance(thing, holders.GENERATORS):
        return holders.RandomGenerator(thing)
    return holders.Attributes(thing)


class Writer:
    def __init__(self, search: StateSearch) -> None:
        self._search = search
        self._numbers: dict[int, int] = {}
        self._alive: list[Any] = []  # so that no id is used twice

    def plain(self, value: Any) -> Any:
        """If it cannot be saved, the writer is left as it was."""
        count = len(self._alive)
        try:
            return self._plain(value)
        except (CannotSave, RecursionError) as error:
            for thing in self._alive[count:]:
                del self._numbers[id(thing)]
            del self._alive[count:]
            cause = error.args[0] if isinstance(error, CannotSave) else "deeply nested value"
            raise CannotSave(cause) from None

    def _plain(self, value: Any) -> Any:
        if type(value) in holders.SCALARS:
            return value
        if value is holders.UNSET:
            return ("unset",)
        if id(value) in self._search.names:
            return "named", self._search.names[id(value)]
        if type(value) is tuple:
            return "tuple", list(map(self._plain, value))
        if isinstance(value, tuple):
            return "record", self._plain(type(value)), list(map(self._plain, value))
        if isinstance(value, np.generic):
            return "scalar", *_of_array(np.asarray(value))
        if id(value) in self._numbers:
            return "again", self._numbers[id(value)]
        number = self._numbers[id(value)] = len(self._alive)
        self._alive.append(value)
        if type(value) is np.ndarray:
            return "array", number, *_of_array(value)
        if type(value) is Tensor:
            return "tensor", number, value.detach().cpu().clone(), str(value.device)
        return "object", number, self._blank(value), self._plain_contents(_holder(value).first)

    def _plain_contents(self, contents: Any) -> Any:
        if isinstance(contents, list):
            return list(map(self._plain, contents))
        if isinstance(contents, dict):
            return {name: self._plain(each) for name, each in contents.items()}
        return self._plain(contents)

    def _blank(self, value: Any) -> tuple[Any, ...]:
        """How to make an empty one."""
        kind = type(value)
        if kind in _MAKERS:
            return "known", kind.__name__
        if kind is collections.deque:
            return "deque", value.maxlen
        if kind is collections.defaultdict and value.default_factory in _FACTORIES.values():
            return "defaultdict", value.default_factory.__name__
        if kind is np.random.Generator and type(value.bit_generator).__name__ in _BIT_GENERATORS:
            return "generator", type(value.bit_generator).__name__
        bases = kind.__mro__[:-1]
        if id(kind) in self._search.names and all(
            self._search.is_users(b.__module__) for b in bases
        ):
            return "instance", self._search.names[id(kind)]
        raise CannotSave(kind.__name__)


def _of_array(array: np.ndarray) -> tuple[Any, ...]:
    if array.dtype.hasobject:
        raise CannotSave("array of objects")
    data = torch.from_numpy(np.frombuffer(array.tobytes(), np.uint8).copy())
    return np.lib.format.dtype_to_descr(array.dtype), list(array.shape), data


def _array(descr: Any, shape: list[int], data: Tensor) -> np.ndarray:
    return np.frombuffer(data.numpy(), np.lib.format.descr_to_dtype(descr)).reshape(shape).copy()


class Reader:
    """Reads values in the order in which a `Writer` wrote them."""

    def __init__(self, search: StateSearch) -> None:
        self._search = search
        self._made: dict[int, Any] = {}

    def value(self, plain: Any) -> Any:
        match plain:
            case list():
                return list(map(self.value, plain))
            case dict():
                return {name: self.value(each) for name, each in plain.items()}
            case ("unset",):
                return holders.UNSET
            case "named", name:
                return self._search.found[name].thing
            case "again", number:
                return self._made[number]
            case "tuple", parts:
                return tuple(self.value(parts))
            case "record", kind, parts:
                return tuple.__new__(self.value(kind), self.value(parts))
            case "scalar", *array:
                return _array(*array)[()]
            case "array", number, *array:
                return self._made.setdefault(number, _array(*array))
            case "tensor", number, tensor, device:
                return self._made.setdefault(number, tensor.to(device))
            case "object", number, blank, contents:
                thing = self._made[number] = self._blank(*blank)
                _holder(thing).write(self.value(contents))
                return thing
        return plain

    def _blank(self, how: str, detail: Any) -> Any:
        match how:
            case "known":
                return _BY_NAME[detail]()
            case "deque":
                return collections.deque(maxlen=detail)
            case "defaultdict":
                return collections.defaultdict(_FACTORIES[detail])
            case "generator":
                return np.random.Generator(_BIT_GENERATORS[detail]())
        return object.__new__(self._search.found[detail].thing)
