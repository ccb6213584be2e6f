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
#: torch 2.9 writes the last of these into a temporary folder, and imports it from there.
_PYTHONS = sys.stdlib_module_names | {"__main__", "__mp_main__", "_remote_module_non_scriptable"}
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
    places = {name: _place(sys.modules.get(name)) for name in names if _top(name) not in _PYTHONS}
    own = [name for name, place in places.items() if os.sep in place and is_users_file(place)]
    return {name: sys.modules[name] for name in own}


def _with_parts(names: Iterable[str]) -> dict[str, ModuleType]:
    modules = users_modules(names)
    packages = tuple(f"{name}." for name, each in modules.items() if hasattr(each, "__path__"))
    parts = [name for name in list(sys.modules) if name.startswith(packages)] if packages else []
    return modules | users_modules(parts)


def _renewable(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Those that can be imported anew, which a package with compiled code cannot. Their bytecode
    goes, since Python would trust it after an edit within the same second."""
    compiled = tuple(EXTENSION_SUFFIXES)
    kept = {_top(name) for name, each in modules.items() if _place(each).endswith(compiled)}
    for module in modules.values():
        with contextlib.suppress(OSError, TypeError):
            Path(module.__spec__.cached).unlink()  # type: ignore[union-attr, arg-type]
    return {name: each for name, each in modules.items() if _top(name) not in kept}


def _last_module() -> tuple[int, str]:
    """In one call, during which no other thread can import."""
    return len(sys.modules), next(map(next, map(reversed, [sys.modules])))


def digest_of_texts(texts: dict[Path, bytes]) -> str:
    return hashlib.sha256(b"\0".join(texts[path] for path in sorted(texts))).hexdigest()[:16]


class Imports:
    """One reading of a user's files, whose neighbours are in `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.texts: dict[Path, bytes] = {}  # each file that it has loaded, as it was then
        self._folder, self._seen = folder, _last_module()
        paths = [*folder.glob("*.py"), *folder.glob("*/")] if folder else []
        self._names = {path.stem for path in paths}
        installed = [entry for entry in sys.path if not is_users_file(entry)]
        self._path = [*installed, str(folder)] if folder else []

    def __reduce__(self) -> tuple[Any, ...]:
        return Imports, (self._folder,)

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """For all that may run its code."""
        if _open[-1:] == [self]:
            yield
            return self._note_new()
        for outer in _open[-1:]:
            outer._note_new()
        aside, path = {}, sys.path  # which stays as it is, for any thread that is searching it
        if rivals := sys.modules.keys() & self._names:
            aside = {name: sys.modules.pop(name) for name in _renewable(_with_parts(rivals))}
        sys.modules.update(self.modules)
        sys.path, self._seen = list(dict.fromkeys(self._path + path)), _last_module()
        _open.append(self)
        try:
            yield
        finally:
            self._note_new()
            _open.pop()
            for name in self.modules:
                sys.modules.pop(name, None)
            sys.modules.update(aside)
            self._path, sys.path = sys.path, path
            path += [x for x in self._path if x not in path and not is_users_file(x)]  # a library's
            for outer in _open[-1:]:
                outer._seen = _last_module()

    def include(self, names: Iterable[str]) -> None:
        """Import what its code would in time, unless an edit has removed that."""
        for name in names:
            with self.opened(), contextlib.suppress(ImportError):
                importlib.import_module(name)

    def file(self, path: Path) -> ModuleType:
        """Within `opened`: the module of a file in its folder, which may import as a package."""
        name = path.stem.replace(".", "_")
        found, is_taken = PathFinder.find_spec(name), name in sys.modules.keys() - self.modules
        if is_taken or name in _PYTHONS or (found and found.origin != str(path)):
            name += "_"  # it must not stand for that module
        if name not in sys.modules:
            spec: Any = importlib.util.spec_from_file_location(
                name, path, submodule_search_locations=[str(path.parent)]
            )
            sys.modules[name] = module = importlib.util.module_from_spec(spec)
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        return sys.modules[name]

    def _note_new(self) -> None:
        (count, last), self._seen = self._seen, _last_module()
        if (count, last) == self._seen:
            return
        names = list(sys.modules)  # in the order of their import; a library may have removed some
        new = users_modules(names[min(count, names.index(last) + 1 if last in names else count) :])
        own = self.modules.keys() | new.keys()  # and no part of a package of the caller's
        self.modules |= {name: x for name, x in _renewable(new).items() if _top(name) in own}
        self._names |= self.modules.keys()
        for path in {Path(_place(module)) for module in new.values()} - self.texts.keys():
            if path.suffix == ".py":
                with contextlib.suppress(OSError):
                    self.texts[path] = path.read_bytes()
