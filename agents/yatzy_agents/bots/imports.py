"""Reads a user's Python files anew, with Python's own imports.

Python keeps one module a name. So a folder's modules are in `sys.modules` only while its code runs,
and any others of their names wait aside meanwhile.
"""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import yatzy_env

_INSTALLED = {"site-packages", "dist-packages"}
_NOT_USERS: Any = (sysconfig.get_path("stdlib"), *yatzy_env.__path__, Path(__file__).parents[1])
_open: list["Imports"] = []


@functools.cache
def is_users_file(file: str) -> bool:
    """Whether it is neither Python's, nor ours, nor of an installed package."""
    path = Path(file)
    return not (_INSTALLED & set(path.parts) or any(map(path.is_relative_to, _NOT_USERS)))


def _place(module: object) -> str:
    spec = getattr(module, "__dict__", {}).get("__spec__")
    return (spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), ""))) or ""


def _top(name: str) -> str:
    return name.partition(".")[0]


def users_modules(names: Iterable[str]) -> dict[str, ModuleType]:
    """Of those in `sys.modules`, apart from the running script."""
    libraries = sys.stdlib_module_names | {"__main__", "__mp_main__"}
    places = {name: _place(sys.modules.get(name)) for name in names if _top(name) not in libraries}
    own = [name for name, place in places.items() if os.sep in place and is_users_file(place)]
    return {name: sys.modules[name] for name in own}


def _take_out(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """A package with compiled code stays, since Python cannot import that twice."""
    compiled = tuple(EXTENSION_SUFFIXES)
    kept = {_top(name) for name, each in modules.items() if _place(each).endswith(compiled)}
    taken = {name: each for name, each in modules.items() if _top(name) not in kept}
    for name, module in taken.items():
        sys.modules.pop(name, None)
        with contextlib.suppress(OSError, AttributeError, TypeError):
            # Python would trust its bytecode after an edit within the same second.
            Path(module.__spec__.cached).unlink()  # type: ignore[union-attr, arg-type]
    return taken


def digest_of_texts(texts: dict[Path, bytes]) -> str:
    return hashlib.sha256(b"\0".join(texts[path] for path in sorted(texts))).hexdigest()[:16]


class Imports:
    """One reading of a user's files, whose neighbours are in `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        self.modules: dict[str, ModuleType] = {}
        self._folder, self._texts, self._seen = folder, dict[Path, bytes](), dict[str, Any]()
        paths = [*folder.glob("*.py"), *folder.glob("*/")] if folder else []
        self._names = {path.stem for path in paths}
        installed = [entry for entry in sys.path if not is_users_file(entry)]
        self._path = [*installed, str(folder)] if folder else []

    def __reduce__(self) -> tuple[Any, ...]:
        return Imports, (self._folder,)

    @property
    def texts(self) -> dict[Path, bytes]:
        """Each file that it has loaded so far, as it was then."""
        if _open[-1:] == [self]:
            self._note_new()
        return self._texts

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """For all that may run its code."""
        if _open[-1:] == [self]:
            yield
            return self._note_new()
        for outer in _open[-1:]:
            outer._note_new()
        rivals = users_modules(sys.modules.keys() & (self._names | self.modules.keys()))
        names = [name for name in list(sys.modules) if _top(name) in rivals] if rivals else []
        aside, path = _take_out(users_modules(names)), sys.path[:]
        sys.modules.update(self.modules)
        sys.path[:], self._seen = dict.fromkeys(self._path + path), sys.modules.copy()
        _open.append(self)
        try:
            yield
        finally:
            self._note_new()
            _open.pop()
            _take_out(self.modules)
            sys.modules.update(aside)
            self._path = sys.path[:]
            added = [each for each in self._path if each not in (*path, str(self._folder))]
            sys.path[:] = path + added  # an installed package may rely on those
            for outer in _open[-1:]:
                outer._seen = sys.modules.copy()

    def include(self, names: Iterable[str]) -> None:
        """Import what its code would in time, unless an edit has removed that."""
        for name in names:
            with self.opened(), contextlib.suppress(ImportError):
                importlib.import_module(name)

    def file(self, path: Path) -> ModuleType:
        """Within `opened`: the module of a file in its folder, which may import as a package."""
        name = path.stem.replace(".", "_")
        found, is_taken = PathFinder.find_spec(name), name in sys.modules.keys() - self.modules
        if is_taken or name in sys.stdlib_module_names or (found and found.origin != str(path)):
            name += "_"  # it must not stand for that module
        if name not in sys.modules:
            spec: Any = importlib.util.spec_from_file_location(
                name, path, submodule_search_locations=[str(path.parent)]
            )
            sys.modules[name] = module = importlib.util.module_from_spec(spec)
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        return sys.modules[name]

    def _note_new(self) -> None:
        if len(sys.modules) == len(self._seen):
            return
        new, self._seen = users_modules(sys.modules.keys() - self._seen.keys()), sys.modules.copy()
        for name, module in new.items():
            if _top(name) in new or _top(name) in self.modules:
                self.modules[name] = module
            if (path := Path(_place(module))).suffix == ".py" and path not in self._texts:
                with contextlib.suppress(OSError):
                    self._texts[path] = path.read_bytes()
