"""How the Makefile installs: in a project of tiny wheels, from indexes on loopback."""

import functools
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.commands import ROOT, run

#: Each index's packages, with what they require.
INDEXES = {
    "general": {"torch-2.0": ["cuda", "sympy"], "cuda-1.0": [], "sympy-1.0": []},
    "cpu": {"torch-2.0+cpu": ["sympy"], "torch-3.0+cpu": [], "sympy-9.0": []},
}
PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = """
import shutil

def build_editable(folder, *args, **kwargs):
    shutil.copy(name := "game-1.0-py3-none-any.whl", folder)
    return name
"""


def write_wheel(folder, package, requires):
    name, version = package.split("-")
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    fields += [f"Requires-Dist: {each}" for each in requires]
    files = {
        "METADATA": "\n".join(fields),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "RECORD": "",
    }
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{package}-py3-none-any.whl", "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"{package}.dist-info/{file}", text)


@pytest.fixture(autouse=True)
def _unconfigured(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "MAKE", "TORCH_INDEX")) or name in ("PYTHONPATH", "PIP"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    for name in (
        "PIP_DISABLE_PIP_VERSION_CHECK",
        "PIP_NO_CACHE_DIR",
        "UV_NO_CONFIG",
        "UV_NO_CACHE",
    ):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    shutil.copy(ROOT / "Makefile", ".")


@pytest.fixture(scope="module")
def pip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pip")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin/pip"


@pytest.fixture
def project(pip, monkeypatch):
    """Its `.venv` is empty, and borrows a pip, which is slow to install."""
    Path("pyproject.toml").write_text(PROJECT)
    Path("backend.py").write_text(BACKEND)
    Path("constraints.txt").write_text("torch==2.0")
    Path("train.py").touch()
    write_wheel(Path(), "game-1.0", ["torch"])
    run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    Path(".venv/bin/pip").symlink_to(pip)
    monkeypatch.setenv("PIP_PYTHON", str(Path(".venv/bin/python").absolute()))
    monkeypatch.setenv("VIRTUAL_ENV", ".venv")


@pytest.fixture
def indexes(tmp_path, monkeypatch):
    """The address of both. The general one stands in for PyPI."""
    for index, packages in INDEXES.items():
        for package, requires in packages.items():
            write_wheel(Path("indexes", index, package.split("-")[0]), package, requires)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "indexes")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for name in ("PIP_INDEX_URL", "UV_INDEX_URL"):
            monkeypatch.setenv(name, f"{url}/general")
        yield url
        server.shutdown()


def make(*arguments):
    """Its exit code, and all that it prints."""
    done = subprocess.run(
        ["make", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return done.returncode, done.stdout


def installed():
    return {path.stem for path in Path(".venv").rglob("*.dist-info")} - {"game-1.0"}


def plan(monkeypatch, system="Linux"):
    """What `make train` would run on that system."""
    Path("uname").write_text(f"#!/bin/sh\necho {system}")
    Path("uname").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=os.pathsep)
    commands = run("make", "train", "--dry-run")
    assert ".[train]" in commands
    return commands


@pytest.mark.parametrize(
    ("target", "installer"),
    [("train", ".venv/bin/pip"), ("setup", f"{find_uv_bin()} pip")],
    ids=["pip", "uv"],
)
def test_torch_index__gives_the_pinned_torch_and_nothing_else(project, indexes, target, installer):
    code, output = make(target, f"TORCH_INDEX={indexes}/cpu", f"PIP={installer}")
    assert code == 0, output
    assert installed() == {"torch-2.0+cpu", "sympy-1.0"}
    assert "sympy" in output  # the install is not silent


def test_torch_index__names_the_cure_if_it_has_no_torch(project, indexes):
    code, output = make("train", f"TORCH_INDEX={indexes}/empty")
    assert code != 0
    assert output.splitlines()[-2].endswith("make TORCH_INDEX=")
    assert installed() == set()
    assert make("train", "TORCH_INDEX=")[0] == 0
    assert installed() == {"torch-2.0", "cuda-1.0", "sympy-1.0"}


def test_torch_index__is_the_cpu_one_on_linux_alone(project, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", "")
    assert "/whl/cpu' torch" in plan(monkeypatch)
    assert "--index-url" not in plan(monkeypatch, "Darwin")


@pytest.mark.parametrize("name", ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"])
def test_torch_index__is_empty_where_a_variable_gives_pip_a_source(project, monkeypatch, name):
    monkeypatch.setenv(name, "file:///wheels")
    assert "--index-url" not in plan(monkeypatch)


def test_torch_index__is_empty_where_a_file_gives_pip_a_source(project, monkeypatch):
    Path("pip.conf").write_text("[global]\nquiet = 1\n[install]\nfind-links = wheels")
    monkeypatch.setenv("PIP_CONFIG_FILE", "pip.conf")
    assert "--index-url" not in plan(monkeypatch)


@pytest.mark.parametrize("minor", [10, 15])
def test_unsupported_python__is_refused_by_name(minor, monkeypatch):
    shutil.copy(ROOT / "pyproject.toml", ".")
    Path("sitecustomize.py").write_text(f"import re, sys; sys.version_info = (3, {minor}, 0)")
    monkeypatch.setenv("PYTHONPATH", ".")
    code, output = make(".venv/bin/pip", f"PYTHON={sys.executable}")
    assert code != 0
    assert f"This is Python 3.{minor}, but the project needs 3.11 to 3.14" in output
    assert "make PYTHON=python3.14" in output
    assert not Path(".venv").exists()
