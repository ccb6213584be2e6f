"""Turns a user's values into JSON, and back. Reading JSON runs no code."""

import base64
import collections
import copy
import io
import json
import random
from typing import Any

import numpy as np
import torch
from torch import Tensor

SCALARS = (type(None), bool, int, float, str)
_NEW_GENERATORS: dict[type, Any] = {
    np.random.Generator: np.random.default_rng,
    np.random.RandomState: np.random.RandomState,
    random.Random: random.Random,
    torch.Generator: torch.Generator,
}
GENERATORS = tuple(_NEW_GENERATORS)
_KINDS = (dict, list, tuple, set, collections.deque, collections.Counter, collections.OrderedDict)
CONTAINERS = _KINDS[:5]
_BY_NAME = {kind.__name__: kind for kind in _KINDS}


def is_constant(value: Any) -> bool:
    """Whether it is a number, a text, or a tuple of those."""
    if type(value) is tuple:
        return all(map(is_constant, value))
    return type(value) in SCALARS or isinstance(value, bytes | np.generic)


def has_state_dict(value: Any) -> bool:
    return all(hasattr(type(value), name) for name in ("state_dict", "load_state_dict"))


def encoded(value: Any) -> Any:
    """A scalar as it is, or else a list of its kind and contents. Raises `TypeError`."""
    if type(value) in SCALARS:
        return value
    if isinstance(value, np.ndarray | np.generic):
        return ["array" if isinstance(value, np.ndarray) else "number", _array_text(value)]
    if isinstance(value, Tensor):
        return ["tensor", _array_text(value.numpy(force=True)), str(value.device)]
    if isinstance(value, bytes):
        return ["bytes", value.hex()]
    if isinstance(value, GENERATORS) or has_state_dict(value):
        place = GENERATORS.index(type(value)) if type(value) in GENERATORS else None
        return ["state", encoded(_state_of(value)), place]
    if not isinstance(value, CONTAINERS):
        raise TypeError(type(value).__name__)
    parts = list(map(encoded, value.items() if isinstance(value, dict) else value))
    parts = sorted(parts, key=json.dumps) if isinstance(value, set) else parts
    return ["container", parts, type(value).__name__, getattr(value, "maxlen", None)]


def decoded(data: Any, old: Any = None, in_place: bool = False) -> Any:
    """The value that `encoded` was given. If `in_place` it is written into `old`, so that all who
    hold that follow. An object with a `state_dict` always is."""
    match data:
        case ["number", text]:
            return _array(text)[()]
        case ["bytes", text]:
            return bytes.fromhex(text)
        case ["state", state, place]:
            old = old if in_place or place is None else _NEW_GENERATORS[GENERATORS[place]]()
            _set_state(old, decoded(state))
            return old
        case ["array" | "tensor" as kind, text, *device]:
            new = _array(text) if kind == "array" else torch.tensor(_array(text), device=device[0])
            if not in_place:
                return new
            with torch.no_grad():
                old[...] = new
            return old
        case ["container", parts, kind, length]:
            items = [decoded(part) for part in parts]
            if kind == "tuple":
                return tuple(items)
            if type(old).__name__ != kind:
                old = collections.deque(maxlen=length) if kind == "deque" else _BY_NAME[kind]()
            return _filled(old if in_place else copy.copy(old), items)
    if isinstance(data, list):
        raise TypeError(data[0])
    return data


def _filled(container: Any, items: list[Any]) -> Any:
    container.clear()
    if isinstance(container, dict | set):
        container.update(dict(items) if isinstance(container, dict) else items)
    else:
        container.extend(items)
    return container


def _array_text(array: Any) -> str:
    if array.dtype.hasobject:
        raise TypeError("array of objects")
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return base64.b64encode(file.getbuffer()).decode()


def _array(text: str) -> np.ndarray:
    return np.load(io.BytesIO(base64.b64decode(text)), allow_pickle=False)


def _state_of(value: Any) -> Any:
    match value:
        case np.random.Generator():
            return value.bit_generator.state
        case random.Random():
            return value.getstate()
        case np.random.RandomState() | torch.Generator():
            return value.get_state()
    return value.state_dict()


def _set_state(value: Any, state: Any) -> None:
    match value:
        case np.random.Generator():
            value.bit_generator.state = state
        case random.Random():
            value.setstate(state)
        case np.random.RandomState() | torch.Generator():
            value.set_state(state)
        case _:
            value.load_state_dict(state)
