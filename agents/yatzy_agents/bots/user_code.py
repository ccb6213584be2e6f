"""A user's object, and the names `FILE.py:Name` and `module:Name` that are ways to get one."""

import contextlib
import functools
import importlib
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import MethodType
from typing import Any

import cloudpickle

from yatzy_agents.bots.imports import Imports, is_users_file, users_modules
from yatzy_env.errors import YatzyError, shown, suggestion

IMPORT_PATH = re.compile(r"(?P<module>[\w.]+|.+\.py):(?P<attribute>[\w.]+)")
BOT_FILE = "bot.py"  # of a bot that has a folder to itself


class Code(str):
    """A user's object under its name, which is all that a file stores of it.

    `what` says what it is for, in an error. It was either `given`, or is found once, at its first
    use. Those that share a dict of `folders` share their modules.
    """

    what: str
    given: Any
    _folders: dict[Path | None, Imports]

    def __new__(cls, name: str, what: str, given: Any = None, folders: Any = None) -> "Code":
        code = super().__new__(cls, name)
        code.what, code._folders = what, {} if folders is None else folders
        code.given = getattr(name, "given", None) if given is None else given
        if code.given is None and (module := imported_module(name)):
            code.given = code._within(module)
            for each in users_modules([module.__name__]).values():  # with the caller's changes
                cloudpickle.register_pickle_by_value(each)
        return code

    def __reduce__(self) -> tuple[Any, ...]:
        return Code, (str(self), self.what, self.given)

    @functools.cached_property
    def imports(self) -> Imports:
        folder = None
        if self.given is None and self.startswith("<"):
            raise YatzyError(
                f"the {self.what} {self} was an object, which no file holds: give it again in "
                "Python, with the run's folder and resume=True"
            )
        if self.given is None:
            place, file = parts_of(self)[0], file_of(self, self.what)
            depth = 0 if place.endswith(".py") else place.count(".") + (file.stem == "__init__")
            folder = file.absolute().parents[depth]
        if folder not in self._folders:
            self._folders[folder] = Imports(folder)
        return self._folders[folder]

    @functools.cached_property
    def found(self) -> Any:
        """The object. For an agent's name with no attribute, that is the module."""
        if self.given is not None:
            return self.given
        place, imports = parts_of(self)[0], self.imports
        importlib.invalidate_caches()
        try:
            with imports.opened():
                is_file = place.endswith(".py")
                load: Any = imports.file if is_file else importlib.import_module
                module = load(file_of(self, self.what) if is_file else place)
        except (Exception, SystemExit) as error:
            guard = '; put what it runs under `if __name__ == "__main__":`'
            cure = guard if isinstance(error, SystemExit | EOFError) else ""
            reason = f"cannot load the {self.what} {place}: {described(error)}{cure}"
            raise YatzyError(reason) from error
        return self._within(module)

    def _within(self, found: Any) -> Any:
        for part in filter(None, parts_of(self)[1].split(".")):
            if not hasattr(found, part):
                known = [each for each in dir(found) if not each.startswith("_")]
                raise YatzyError(
                    f"cannot load the {self.what} {self}: it has no attribute {shown(part)}; "
                    f"{suggestion(part, known)}"
                )
            found = getattr(found, part)
        return found


def find(name: str, what: str) -> Any:
    """The object that a setting stands for."""
    code = name if isinstance(name, Code) else Code(name, what)
    if not (IMPORT_PATH.fullmatch(name) or name.startswith("<")):
        raise YatzyError(f"the {what} must be FILE.py:Name or module:Name, not {shown(str(name))}")
    return code.found


def name_of_object(thing: object) -> str:
    return str(getattr(thing, "__name__", None) or getattr(thing, "name", type(thing).__name__))


def imported_module(name: str) -> Any:
    """That of a `module:Name`, if the caller has imported it. It is then used as it stands."""
    match = IMPORT_PATH.fullmatch(name)
    return sys.modules.get(match["module"]) if match else None


def parts_of(name: str) -> tuple[str, str]:
    """The file or module, and the attribute, which an agent's name may leave out."""
    if os.path.isdir(name):  # noqa: PTH112
        return str(Path(name, BOT_FILE)), ""
    if match := IMPORT_PATH.fullmatch(name):
        return match["module"], match["attribute"]
    return str(name), ""


def file_of(name: str, what: str) -> Path:
    """The file that holds an object, without running that file."""
    place = parts_of(name)[0]
    if place.endswith(".py"):
        if not os.path.isfile(place):  # noqa: PTH113 - unlike Path.is_file, it takes overlong names
            raise YatzyError(
                f"cannot load the {what} {place}: there is no such file; check the path"
            )
        return Path(place).resolve()
    path, found = [*sys.path, str(Path.cwd())], None
    importlib.invalidate_caches()
    for part in place.split("."):
        found = PathFinder.find_spec(part, path) or _installed_otherwise(part, found)
        if not found:
            raise YatzyError(f"cannot load the {what} {name}: No module named {place!r}")
        path = list(found.submodule_search_locations or ())
    return Path(found.origin or Path(*path[:1], "__init__.py"))  # type: ignore[union-attr]


def _installed_otherwise(name: str, parent: ModuleSpec | None) -> ModuleSpec | None:
    """Such as a package that is installed to be edited."""
    return None if parent or not name.isidentifier() else importlib.util.find_spec(name)


def is_ours(thing: object) -> bool:
    """Whether a class, a method, or an object's class is of this project, and runs no user's."""
    is_code = isinstance(thing, type | MethodType)
    module = str(thing.__module__ if is_code else type(thing).__module__)
    is_in_project = module.startswith(("yatzy_env.", "yatzy_agents."))
    return is_in_project and not getattr(thing, "runs_users_code", False)


def described(error: BaseException) -> str:
    """An exception on one line, with the last line of a user's own code that it passed."""
    text = " ".join(f"{type(error).__name__}: {error}".split())
    if line := _users_line(error):
        text += f", at {line}"
    if isinstance(error, FileNotFoundError):
        return f"{text} (a file beside the code is Path(__file__).parent / NAME)"
    return text


@contextlib.contextmanager
def running(codes: Iterable[Code]) -> Iterator[None]:
    """For all that may call this code. What it raises becomes one line that says where."""
    try:
        with contextlib.ExitStack() as opened:
            for code in codes:
                opened.enter_context(code.imports.opened())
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
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if os.path.isabs(frame.filename) and is_users_file(frame.filename):  # noqa: PTH117
            return f"line {frame.lineno} of {Path(frame.filename).name}"
    return None
