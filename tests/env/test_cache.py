"""No state of the cache, and no setting of Numba's, stops play or changes it."""

import os
import sys

import pytest

from tests.support.commands import run

SCRIPT = """if True:
    from yatzy_env import Games
    from yatzy_env.engine.playing import step

    games = Games(3, seed=1)
    print(games.step([43, 0, 31]).tolist(), games.rows().tolist(), len(step.stats.cache_hits))
"""


def play(folder, **variables):
    variables = os.environ | {"YATZY_CACHE": str(folder)} | variables
    return run(sys.executable, "-c", SCRIPT, env=variables).strip().rsplit(" ", 1)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    return folder, play(folder)[0]


def test_kernels__are_compiled_anew_where_their_files_are_damaged(filled):
    folder, expected = filled
    assert play(folder) == [expected, "1"]
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    other = files[-1].read_bytes()
    for number, path in enumerate(files):
        data, middle = path.read_bytes(), path.stat().st_size // 2
        zeroed = data[:middle] + bytes(256) + data[middle + 256 :]
        path.write_bytes([b"", zeroed, data[:middle], other[::-1]][number % 4])
    files[0].unlink()
    files[0].mkdir()
    files[1].write_bytes(other)
    assert len(files) > 5
    assert play(folder) == [expected, "0"]
    assert play(folder) == [expected, "1"]


def test_disable_jit__plays_the_same(filled, tmp_path):
    assert play(tmp_path, NUMBA_DISABLE_JIT="1") == [filled[1], "0"]
