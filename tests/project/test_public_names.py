"""The public names are those of the manual."""

import importlib
import re

from tests.support.commands import ROOT


def test_public_names__are_those_of_the_manual():
    page = (ROOT / "docs/python.md").read_text()
    table = re.findall(r"^\| `(yatzy[\w.]+)` \| (.+) \|$", page, re.M)
    listed = {module: set(re.findall(r"`(\w+)`", names)) for module, names in table}
    for module, names in listed.items():
        assert [name for name in names if not hasattr(importlib.import_module(module), name)] == []
    for package in ("yatzy_env", "yatzy_agents"):
        assert listed[package] == set(importlib.import_module(package).__all__)
