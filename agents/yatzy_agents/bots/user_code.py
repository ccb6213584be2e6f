"""Imports what a user names as `FILE.py:Name` or `module:Name`.

Each folder's files are a private package, so two files of one name never stand for each other,
and none stands for a module of Python's own. That package lies within this module, and its name
spells the folder's path. So a new process can import it too, as `multiprocessing` needs.
"""

import builtins
import contextlib
import functools
import hashlib
import importlib
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import MethodType, ModuleType
from typing import Any

from yatzy_env.errors import YatzyError, shown, suggestion

IMPORT_PATH = re.compile(r"(?P<module>[\w.]+|.+\.py):(?P<attribute>[\w.]+)")
#: The modules that were found outside the installed packages.
users_modules: set[ModuleType] = set()
BOT_FILE = "bot.py"  # of a bot that has a folder to itself
__path__: list[str] = []  # which makes this module a package
_PREFIX, _SPELLED = f"{__name__}.", "_x_"
_INSTALLED = {"site-packages", "dist-packages"}


def find(name: str, what: str) -> Any:
    """The object of that name. `what` says what it is for, in an error."""
    if not (match := IMPORT_PATH.fullmatch(name)):
        raise YatzyError(f"the {what} must be FILE.py:Name or module:Name, not {shown(name)}")
    found = module_of(match["module"], what)
    for part in match["attribute"].split("."):
        if not hasattr(found, part):
            known = [each for each in dir(found) if not each.startswith("_")]
            raise YatzyError(
                f"cannot load the {what} {name}: it has no attribute {shown(part)}; "
                f"{suggestion(part, known)}"
            )
        found = getattr(found, part)
    return found


def parts_of(name: str) -> tuple[str, str]:
    """The file or module, and the attribute, which an agent's name may leave out."""
    if os.path.isdir(name):  # noqa: PTH112
        return str(Path(name, BOT_FILE)), ""
    if match := IMPORT_PATH.fullmatch(name):
        return match["module"], match["attribute"]
    return name, ""


def file_of(name: str, what: str) -> tuple[Path, str]:
    """The file that holds an object, and the attribute, without running that file."""
    place, attribute = parts_of(name)
    if place.endswith(".py"):
        _check_exists(place, what)
        return Path(place).resolve(), attribute
    path, found = [*sys.path, str(Path.cwd())], None
    importlib.invalidate_caches()
    for part in place.split("."):
        found = PathFinder.find_spec(part, path) or _installed_otherwise(part, found)
        if not found:
            raise YatzyError(f"cannot load the {what} {name}: No module named {place!r}")
        path = list(found.submodule_search_locations or ())
    return Path(found.origin or ""), attribute  # type: ignore[union-attr]


def _installed_otherwise(name: str, parent: ModuleSpec | None) -> ModuleSpec | None:
    """Such as a package that is installed to be edited."""
    return None if parent or not name.isidentifier() else importlib.util.find_spec(name)


def _check_exists(place: str, what: str) -> None:
    if not os.path.isfile(place):  # noqa: PTH113 - unlike Path.is_file, it takes overlong names
        raise YatzyError(f"cannot load the {what} {place}: there is no such file; check the path")


def fingerprint() -> str:
    """A hash of the users' files that this process has imported, and all that a bot.py may yet."""
    files = {Path(module.__file__ or "") for module in users_modules}
    files |= {each for path in files if path.name == BOT_FILE for each in path.parent.glob("*.py")}
    return _digest(b"\0".join(path.read_bytes() for path in sorted(files) if path.is_file()))


def module_of(place: str, what: str) -> ModuleType:
    """A file that ends in .py, or a module that is installed or in the working folder."""
    if place.endswith(".py"):
        _check_exists(place, what)
    importlib.invalidate_caches()
    try:
        return _from_file(Path(place).resolve()) if place.endswith(".py") else _by_name(place)
    except (Exception, SystemExit) as error:
        guard = '; put what it runs under `if __name__ == "__main__":`'
        cure = guard if isinstance(error, SystemExit | EOFError) else ""
        raise YatzyError(f"cannot load the {what} {place}: {described(error)}{cure}") from error


def is_ours(thing: object) -> bool:
    """Whether a class, a method, or an object's class is of this project."""
    is_code = isinstance(thing, type | MethodType)
    module = str(thing.__module__ if is_code else type(thing).__module__)
    return module.startswith(("yatzy_env.", "yatzy_agents.")) and not module.startswith(_PREFIX)


def described(error: BaseException) -> str:
    """An exception on one line, with the last line of a user's own code that it passed."""
    text = " ".join(f"{type(error).__name__}: {error}".split())
    if line := _users_line(error):
        text += f", at {line}"
    if isinstance(error, FileNotFoundError):
        return f"{text} (a file beside the code is Path(__file__).parent / NAME)"
    return text


@contextlib.contextmanager
def blaming_users_code() -> Iterator[None]:
    """Turns what a user's own code raises into one line that says where."""
    try:
        yield
    except (YatzyError, FloatingPointError):  # the second is how a learner tells of a NaN
        raise
    except Exception as error:
        if not _users_line(error):
            raise
        raise YatzyError(
            f"your code raised {described(error)}; set YATZY_TRACEBACK=1 to see the whole way"
        ) from error


def _users_line(error: BaseException) -> str | None:
    files = {module.__file__ for module in users_modules}
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in files]
    return f"line {frames[-1].lineno} of {Path(frames[-1].filename).name}" if frames else None


def _by_name(name: str) -> ModuleType:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    module = importlib.import_module(name)
    file = getattr(module, "__file__", None)
    if file and not _is_library(name.partition(".")[0]):
        users_modules.add(module)
    return module


def _from_file(path: Path) -> ModuleType:
    is_plain = path.stem.isidentifier() and not path.with_suffix("").is_dir()
    stem = path.stem if is_plain else _spelled(path.stem)
    return importlib.import_module(f"{_PREFIX}{_spelled(path.parent)}.{stem}")


def _spelled(place: str | Path) -> str:
    return _SPELLED + os.fsencode(place).hex()


def _unspelled(name: str) -> str:
    return os.fsdecode(bytes.fromhex(name.removeprefix(_SPELLED)))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@functools.cache
def _is_library(name: str) -> bool:
    """Whether a top-level name is Python's, ours, or an installed package's."""
    if name in sys.stdlib_module_names or name in ("yatzy_env", "yatzy_agents"):
        return True
    installed = [entry for entry in sys.path if Path(entry).name in _INSTALLED]
    return PathFinder.find_spec(name, installed) is not None


@functools.cache
def _is_neighbour(package: str, name: str) -> bool:
    if _is_library(name) or not (spec := PathFinder.find_spec(name, sys.modules[package].__path__)):
        return False
    return bool(spec.origin) or not _is_elsewhere(name, sys.modules[package].__path__)


def _is_elsewhere(name: str, own: Any) -> bool:
    """As in Python itself, a folder with no __init__.py gives way to a real module."""
    spec = PathFinder.find_spec(name, [entry for entry in sys.path if entry not in own])
    return bool(spec and spec.origin)


def _import(
    package: str, name: str, scope: Any = None, own: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    """What an `import` statement does in a user's file: a neighbour is that of its own folder."""
    top = name.partition(".")[0]
    is_statement = not isinstance(fromlist, list)  # pickle and its like then ask `sys.modules`
    if level or not is_statement or not _is_neighbour(package, top):
        return builtins.__import__(name, scope, own, fromlist, level)
    module = builtins.__import__(f"{package}.{name}", scope, own, fromlist)
    return module if fromlist else sys.modules[f"{package}.{top}"]


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> Any:
        """Never from a cached file, which misses an edit made within the same second."""
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        package = _package_of(module.__name__)
        folder = sys.modules[package].__path__[0]
        if folder not in sys.path:  # for a pickle that a thread or a child process of its reads
            sys.path.append(folder)
        vars(module)["__builtins__"] = vars(builtins) | {
            "__import__": functools.partial(_import, package)
        }
        users_modules.add(module)
        super().exec_module(module)


def _package_of(module: str) -> str:
    return _PREFIX + module.removeprefix(_PREFIX).partition(".")[0]


def _callers_package(name: str) -> str | None:
    """That of the nearest user's file among the callers that has a neighbour of this name."""
    for frame, _ in traceback.walk_stack(None):
        caller = str(frame.f_globals.get("__name__"))
        is_users = caller.startswith(_PREFIX) and caller in sys.modules
        if is_users and _is_neighbour(_package_of(caller), name.partition(".")[0]):
            return _package_of(caller)
    return None


class _PlainName:
    """Loads a neighbour under its plain name, which is how a pickle asks for a class.

    Python keeps one module a name, so this one hands each caller the neighbour of its own folder.
    """

    def __init__(self, package: str) -> None:
        self._first = package

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        def neighbour() -> ModuleType:
            package = _callers_package(module.__name__) or self._first
            return importlib.import_module(f"{package}.{module.__name__}")

        neighbour()
        vars(module)["__getattr__"] = lambda attribute: getattr(neighbour(), attribute)


class _Finder:
    """Finds the private packages, and gives every file in them the same loader."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            loader: Any = (package := _callers_package(name)) and _PlainName(package)
            return ModuleSpec(name, loader, is_package=True) if loader else None
        parent, _, last = name.rpartition(".")
        if parent == __name__:
            folder = ModuleSpec(name, None, is_package=True)
            folder.submodule_search_locations = [_unspelled(last)]
            return folder
        if last.startswith(_SPELLED):
            file = str(Path(path[0], f"{_unspelled(last)}.py"))
            return importlib.util.spec_from_file_location(name, file, loader=_Loader(name, file))
        spec = PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


sys.meta_path.insert(0, _Finder())
