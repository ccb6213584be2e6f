"""No state of the cache, and no setting of Numba's, stops play or changes it."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from tests.support.commands import run
from yatzy_env import Games, cache
from yatzy_env.compiled import inlined, kernel, spliced

SCRIPT = """if True:
    from yatzy_env import Games

    games = Games(3, seed=1)
    print(games.step([43, 0, 31]).tolist(), games.rows().tolist())
"""
DAMAGES = {
    "emptied": lambda path, data, other: path.write_bytes(b""),
    "cut off": lambda path, data, other: path.write_bytes(data[: len(data) // 2]),
    "zeroed": lambda path, data, other: path.write_bytes(data[:900] + bytes(256) + data[1156:]),
    "another kernel's": lambda path, data, other: path.write_bytes(other),
    "a folder": lambda path, data, other: (path.unlink(), path.mkdir()),
}


def doubled(number):
    return 2 * number


def tripled(number):
    return 3 * number


def result_and_hits(function):
    compiled = kernel(function)
    return compiled(7), len(compiled.stats.cache_hits)


@pytest.mark.parametrize("damage", DAMAGES)
def test_kernel__is_compiled_anew_if_its_file_is_damaged(damage, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    assert list(map(result_and_hits, (doubled, tripled, doubled))) == [(14, 0), (21, 0), (14, 1)]
    own, other = sorted(tmp_path.glob("kernels/*/*led-*"))
    DAMAGES[damage](own, own.read_bytes(), other.read_bytes())
    assert result_and_hits(doubled) == (14, 0)
    assert result_and_hits(doubled) == (14, damage != "a folder")


def test_games__play_the_same_with_nowhere_to_cache_and_with_numba_disabled():
    Path("file").touch()
    variables = os.environ | {"YATZY_CACHE": "file/cache", "NUMBA_DISABLE_JIT": "1"}
    games = Games(3, seed=1)
    expected = f"{games.step([43, 0, 31]).tolist()} {games.rows().tolist()}\n"
    assert run(sys.executable, "-c", SCRIPT, env=variables) == expected


def test_first_use__is_told_once(tmp_path):
    command, variables = [sys.executable, "-c", SCRIPT], os.environ | {"YATZY_CACHE": str(tmp_path)}
    first, second = (
        subprocess.run(command, env=variables, capture_output=True, text=True) for _ in range(2)
    )
    assert first.stdout == second.stdout != ""
    (line,) = first.stderr.splitlines()
    assert ("compiles" in line, second.stderr) == (True, "")


@spliced
def sextupled(number):
    return inner(number) * 3


@inlined
def inner(number):
    return max(number, 0) * 2


def outer(number):
    return sextupled(number) + inner(number)


def test_helpers__serve_kernels_and_plain_numba_alike(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    callers = kernel(outer), numba.njit(outer), kernel(outer)
    assert [each(5) for each in callers] == [40] * 3


def untypable(number):
    return number.nothing


@pytest.mark.parametrize("collects", [True, False])
def test_compiling__leaves_the_collector_as_it_was(collects, tmp_path, monkeypatch, request):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    request.addfinalizer(gc.enable)
    if not collects:
        gc.disable()
    assert (kernel(doubled)(1), gc.isenabled()) == (2, collects)
    with pytest.raises(numba.TypingError):
        kernel(untypable)(1)
    assert gc.isenabled() == collects
