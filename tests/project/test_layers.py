"""Imports point one way, and the public names are those of the manual."""

import ast
import graphlib
import importlib
import importlib.util
import re

import pytest

from tests.support.commands import ROOT

#: A module may import from its own part, and from those of earlier layers.
LAYERS = [
    ["yatzy_env.errors", "yatzy_env.aliases"],
    ["yatzy_env.files", "yatzy_env.values"],
    ["yatzy_env.cache"],
    ["yatzy_env.compiled"],
    ["yatzy_env.rules"],
    ["yatzy_env.text"],
    ["yatzy_env.engine"],
    ["yatzy_env.envs", "yatzy_env.default_sizes"],
    ["yatzy_env"],
    ["yatzy_agents.aliases"],
    ["yatzy_agents.files", "yatzy_agents.extras", "yatzy_agents.stats", "yatzy_agents.exact"],
    ["yatzy_agents.players", "yatzy_agents.default_sizes"],
    ["yatzy_agents.graphs", "yatzy_agents.evaluation"],
    ["yatzy_agents.reports", "yatzy_agents.learners"],
    ["yatzy_agents.training", "yatzy_agents.practice"],
    ["yatzy_agents.cluster"],
    ["yatzy_agents.cli"],
    ["yatzy_agents.__main__", "yatzy_agents"],
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}
#: The parts that may import each library.
LIBRARIES = {
    "torch": {"yatzy_agents.graphs", "yatzy_agents.learners", "yatzy_agents.training"},
    "ray": {"yatzy_agents.cluster"},
}
SOURCES = {
    ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
    for root, package in ((ROOT, "yatzy_env"), (ROOT / "agents", "yatzy_agents"))
    for path in (root / package).rglob("*.py")
}


def imports(source, package):
    """Every module that some code names: in any statement, at any depth, or in a string."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{base}.{alias.name}" if f"{base}.{alias.name}" in SOURCES else base
        elif isinstance(node, ast.Call) and re.search(
            "import_module$|__import__$", ast.unparse(node.func)
        ):
            if isinstance(name := node.args[0], ast.Constant):
                yield importlib.util.resolve_name(name.value, package)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from re.findall(r"^(yatzy_\w+\.[\w.]+):\w+$", node.value)


def imports_of(module):
    path = SOURCES[module]
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    return set(imports(path.read_text("utf-8"), package)) - {module}


def part_of(module):
    return ".".join(module.split(".")[:2])


@pytest.mark.parametrize(
    "code",
    [
        "import yatzy_agents.cli.hint as hint",
        "from yatzy_agents.cli import hint",
        "from yatzy_agents import cli",
        "from .. import cli",
        "from ..cli.hint import hint",
        "def late():\n    if True:\n        from yatzy_agents.cli import main",
        "importlib.import_module('yatzy_agents.cli')",
        "import_module('..cli', __package__)",
        "__import__('yatzy_agents.cli')",
        "run('yatzy_agents.cli:main')",
    ],
)
def test_imports__are_seen_in_every_form(code):
    assert set(map(part_of, imports(code, "yatzy_agents.exact"))) == {"yatzy_agents.cli"}


@pytest.mark.parametrize("module", SOURCES)
def test_module__imports_only_from_earlier_layers_and_by_todays_paths(module):
    own = part_of(module)
    for name in imports_of(module):
        if name.startswith("yatzy_"):
            assert name in SOURCES
            assert part_of(name) == own or RANK[part_of(name)] < RANK[own], name
        assert own in LIBRARIES.get(name.split(".")[0], [own]), name
        assert (
            own != "yatzy_agents.stats" or name in ("yatzy_env.errors",) or "yatzy_env" not in name
        )


def test_modules__import_in_no_circle():
    graph = {module: imports_of(module) & SOURCES.keys() for module in SOURCES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(SOURCES)


@pytest.mark.parametrize(
    "module", [m for m in SOURCES if part_of(m) not in ("yatzy_env.engine", "yatzy_env.aliases")]
)
def test_engines_records__stay_inside_it(module):
    assert not re.search(
        r"games\.(state|cards)\b|engine\.records", SOURCES[module].read_text("utf-8")
    )


def test_public_names__are_those_of_the_manual():
    table = re.findall(r"^\| `([\w.]+)` \| (.+) \|$", (ROOT / "docs/python.md").read_text(), re.M)
    listed = {module: set(re.findall(r"`(\w+)`", names)) for module, names in table}
    for module, names in listed.items():
        assert [name for name in names if not hasattr(importlib.import_module(module), name)] == []
    for package in ("yatzy_env", "yatzy_agents"):
        assert listed[package] == set(importlib.import_module(package).__all__)
