"""A hash of all that an object holds, from a pickle that is never stored."""

import contextlib
import hashlib
import io
import random
import re
import sys
import zlib
from collections.abc import Collection, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np
import torch

from yatzy_agents.bots.imports import is_users_file, users_modules

#: It ends the digest of what may have changed unseen, such as an iterator with no pickle.
UNKNOWN = "?"
#: In a namespace: where its code came from, and what Python and libraries note as it is used.
_INCIDENTAL = re.compile(
    r"_cloudpickle_\w+|__(file|path|spec|loader|cached|firstlineno|slotnames|warningregistry"
    r"|annotations_cache|signature|pydantic\w+)__"
)
_GENERATORS = (random.seed.__self__, np.random.random.__self__, torch.default_generator)  # type: ignore[attr-defined]


def digests(things: Mapping[str, Any], ignored: Collection[Any] = ()) -> dict[str, str]:
    """Equal things get one digest, in any process and on any device. It does not look into the
    `ignored` objects, nor into the modules of installed packages."""
    hasher, known = _Hasher([*ignored, *_GENERATORS]), cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as afterwards:
        for name, module in users_modules(sys.modules.keys() - known if things else ()).items():
            if name == module.__name__:
                cloudpickle.register_pickle_by_value(module)
                afterwards.callback(cloudpickle.unregister_pickle_by_value, module)
        return {name: hasher.digest(thing) for name, thing in things.items()}


class _Hasher(cloudpickle.Pickler):
    def __init__(self, ignored: list[Any]) -> None:
        super().__init__(SimpleNamespace(write=lambda data: self._hash.update(data)))
        self._known: dict[int, tuple[Any, Any]] = {id(each): (each, 0) for each in ignored}

    def digest(self, thing: object) -> str:
        self._hash, self._mark = hashlib.sha256(), ""
        self.clear_memo()
        try:
            self.dump(thing)
        except Exception:  # such as a structure that is too deep, which must not end the run
            return UNKNOWN
        return self._hash.hexdigest()[:16] + self._mark

    def persistent_id(self, obj: Any) -> Any:
        """What stands for an object whose pickle could differ though its value is the same."""
        if (kind := type(obj)) in (int, float, bool, str):
            return sys.intern(obj) if kind is str else obj
        if id(obj) not in self._known and issubclass(kind, np.ndarray | torch.Tensor):
            self._known[id(obj)] = obj, _checksum(obj)  # so that a large table is read once
        if id(obj) in self._known:
            return self._known[id(obj)][1]
        if kind in (set, frozenset):
            return sorted(obj, key=lambda each: str(getattr(each, "__dict__", each)))
        if kind is dict and ("__name__" in obj or "__module__" in obj):
            return {key: x for key, x in obj.items() if not _INCIDENTAL.fullmatch(str(key))}
        if kind is CodeType:
            return [obj.co_code, obj.co_consts, obj.co_names]
        if issubclass(kind, np.number | np.bool_):
            return obj.item()
        if issubclass(kind, np.random.BitGenerator | torch.optim.Optimizer):
            return obj.state if issubclass(kind, np.random.BitGenerator) else obj.state_dict()
        return 0 if issubclass(kind, io.IOBase) else None

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type | FunctionType):  # cloudpickle would give a class a random id
            reduced = super().reducer_override(obj)
            if isinstance(obj, type) and reduced is not NotImplemented and len(reduced) > 2:
                return str, (obj.__qualname__, *obj.__bases__), reduced[2]
            return reduced
        if isinstance(inner := getattr(obj, "__dict__", {}).get("__wrapped__"), FunctionType):
            return str, (inner if is_users_file(inner.__code__.co_filename) else inner.__name__,)
        try:
            reducer = self.dispatch_table.get(type(obj))
            reduced = reducer(obj) if reducer else obj.__reduce_ex__(4)
        except Exception:  # such as a connection, or a generator
            self._mark = UNKNOWN if isinstance(obj, Iterator) else self._mark
            return str, (type(obj).__name__,)
        if isinstance(obj, ModuleType):  # as its state, since modules may import each other
            return str, *((each,) for each in reduced[1][:1]), *reduced[1][1:]
        return (str, (reduced,)) if isinstance(reduced, str) else reduced


def _checksum(array: Any) -> Any:
    if isinstance(array, torch.Tensor):
        data = array.detach().to_dense().cpu().contiguous().view(-1).view(torch.uint8).numpy()
    elif array.dtype.hasobject:
        return array.tolist()
    else:
        data = np.ascontiguousarray(array)
    return f"{array.dtype} {tuple(array.shape)} {zlib.crc32(data.ravel().view(np.uint8).data)}"
