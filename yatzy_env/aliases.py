"""Where released modules and names have gone. Programs and pickles that use them keep working."""

import importlib
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Table = Mapping[str, Sequence[str]]

#: For each released module of this package, the modules that now hold its names.
MOVED: Table = {
    "actions": ("rules.actions", "text.move", "default_sizes"),
    "aec": ("envs.aec",),
    "agent": ("envs.agent",),
    "blocks": ("engine.blocks",),
    "card": ("text.card",),
    "compiled": ("cache",),
    "dice": ("rules.dice",),
    "engine": ("engine.records",),
    "episodes": ("envs.episodes", "envs.duels"),
    "features": ("engine.features", "default_sizes"),
    "games": ("engine.games",),
    "position": ("text.position",),
    "recycling": ("engine.recycling",),
    "rendering": ("text.rendering",),
    "rows": ("rules.rows", "engine.masks", "engine.sampling", "default_sizes"),
    "rules": ("rules.boxes", "rules.dice", "rules.rule_set", "default_sizes"),
    "sb3": ("envs.sb3",),
    "single": ("envs.single",),
    "spelling": ("values", "text.dice", "default_sizes"),
    "threads": ("engine.threads",),
    "vector": ("envs.vector",),
}
_homes: dict[str, list[str]] = {}


def add(package: str, table: Table) -> None:
    """A home that starts with a dot is a module of `yatzy_env`."""
    for old, homes in table.items():
        _homes[f"{package}.{old}"] = [
            f"yatzy_env{home}" if home.startswith(".") else f"{package}.{home}" for home in homes
        ]


def released_names(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that once held more."""

    def find(name: str) -> Any:
        if f"{module}.{name}" in _homes:
            return importlib.import_module(f"{module}.{name}")
        for home in () if name.startswith("__") else _homes.get(module, ()):
            if name in vars(found := importlib.import_module(home)):
                return getattr(found, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _Importer:
    """Python asks it last, so only for a module that has no file."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _homes else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        homes = [importlib.import_module(home) for home in _homes[module.__name__]]
        if len(homes) == 1:
            sys.modules[module.__name__] = homes[0]
        for home in reversed(homes):
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("__")})


sys.meta_path.append(_Importer())
add("yatzy_env", MOVED)
