"""The project on other systems than the one that CI has. Each test installs several GB."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import httpx
import pytest
from uv import find_uv_bin

from tests.project.test_docs import TUTORIAL, commands
from tests.support.commands import ROOT, run

pytestmark = pytest.mark.slow

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
FIRST, END = (int(each.rpartition(".")[2]) for each in PROJECT["requires-python"].split(","))
OLDEST, NEWEST = f"3.{FIRST}", f"3.{END - 1}"


@pytest.fixture(autouse=True)
def _in_fresh_clone(tmp_path, monkeypatch):
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy := tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy)
    monkeypatch.chdir("clone")
    monkeypatch.setenv("YATZY_CACHE", str(tmp_path / "cache"))
    for name in ("PYTHONPATH", "MAKEFLAGS"):
        monkeypatch.delenv(name, raising=False)
    yield
    shutil.rmtree(".venv", ignore_errors=True)


def program(name, cure):
    return shutil.which(name) or pytest.fail(f"this needs {name}: {cure}", False)


def conda_python(version, *flags):
    """The folder of a Python from conda-forge."""
    micromamba = program("micromamba", "install it as its manual says, and put it on PATH")
    folder = Path.cwd().with_name("python")
    channel = "--override-channels", "--channel", "conda-forge"
    run(micromamba, "create", "--yes", "--prefix", folder, *channel, *flags, f"python={version}")
    return folder


def passes_make_test(python):
    command = ["make", "test", f"PYTHON={python}", f"PIP={find_uv_bin()} pip"]
    return subprocess.run(command, env=os.environ | {"VIRTUAL_ENV": ".venv"}).returncode == 0


def test_newest_python__passes_make_test():
    assert passes_make_test(conda_python(NEWEST) / "bin/python")
    assert run(".venv/bin/python", "--version").startswith(f"Python {NEWEST}.")


def test_lowest_versions__pass_make_test():
    python = conda_python(OLDEST) / "bin/python"
    extras = [f"--extra={name}" for name in PROJECT["optional-dependencies"] if name != "dev"]
    flags = "--python", python, "--resolution", "lowest-direct", "--no-deps", *extras
    lowest = run(find_uv_bin(), "pip", "compile", "pyproject.toml", *flags)
    Path("constraints.txt").write_text(lowest)
    assert passes_make_test(python)


@pytest.fixture
def windows(tmp_path, monkeypatch):
    """Wine, with a Windows Python on its PATH. Returns that Python's folder."""
    for name in ("wine", "wineserver", "ld"):
        program(name, "run `sudo apt-get install wine wine64 binutils`")
    python = conda_python(OLDEST, "--platform", "win-64")
    monkeypatch.delenv("YATZY_CACHE")  # so that it has its usual place, within the prefix
    monkeypatch.setenv("WINEPREFIX", str(tmp_path / "wine"))
    monkeypatch.setenv("WINEPATH", f"Z:{python};Z:{python / 'Scripts'}")
    monkeypatch.setenv("WINEDEBUG", "-all")
    # Wine 8 lacks three things that Windows has: parts of the C runtime, for numpy; the cores'
    # layout, for torch; and ProcessPrng, for pydantic. Its debugger would wait after a crash.
    monkeypatch.setenv("WINEDLLOVERRIDES", "ucrtbase=n,b;winedbg.exe=d")
    monkeypatch.setenv("KMP_AFFINITY", "disabled")
    (exports := tmp_path / "prng.def").write_text(
        "EXPORTS ProcessPrng = advapi32.SystemFunction036"
    )
    library = python / "bcryptprimitives.dll"
    run("ld", "-m", "i386pep", "--shared", "--entry", 0, exports, "--output", library)
    wine("winecfg", "-v", "win10")
    yield python
    subprocess.run(["wineserver", "--kill"])
    shutil.rmtree(python)


def wine(*command):
    """Its input is a pipe too, since Python does not start under Wine on other kinds."""
    return run("wine", *command, input="", errors="replace")


def test_windows__runs_the_tutorial(windows):
    # Under Wine, pip would take many minutes to unpack the dependencies.
    target = "--target", windows / "Lib/site-packages", "--python-platform", "windows"
    wanted = "pip", "--requirements", "pyproject.toml", "--extra=train", "--extra=serve"
    flags = "--python-version", OLDEST, "--constraints", "constraints.txt", *target
    run(find_uv_bin(), "pip", "install", *wanted, *flags)
    wine("python", "-m", "pip", "install", "--constraint", "constraints.txt", ".[train,serve]")

    *others, serving = commands(TUTORIAL, "yatzy")
    hinted, trained, *judged = [wine(*command) for command in others]
    assert "keep 6 6 6" in hinted
    assert "robot.onnx" in trained
    assert ["luck-adjusted" in output for output in judged] == [True, True]

    ((_, url, _, header, _, body),) = commands(TUTORIAL, "curl")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["wine", *serving, "--port", "0"], text=True, **pipes) as server:
        try:
            greeting = ""
            while "Serving on" not in greeting:
                line = server.stdout.readline()
                assert line, greeting
                greeting += line
            url = url.replace(":8000", re.search(r"Serving on \S+(:\d+)", greeting)[1])
            headers = [header.split(": ")]
            answer = httpx.post(url, content=body, headers=headers, timeout=60, trust_env=False)
        finally:
            run("wineserver", "--kill")
    assert answer.json()["move"] == {"keep": [6, 6, 6]}
