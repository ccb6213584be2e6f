import json
import runpy
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import ROOT, refusal, yatzy_json
from yatzy_agents import dataset, load, solve
from yatzy_agents.training.torch_setup import tuned_torch
from yatzy_env import Games


@pytest.mark.parametrize("rules", ["forced-joker", "scandinavian"])
def test_dataset__replays_on_the_engine_game_after_game(rules):
    told = yatzy_json("dataset", "heuristic", "--games", 515, "--out", "d.npz", "--rules", rules)
    with np.load("d.npz") as file:
        data, facts = dict(file), json.loads(file.zip.comment)
    assert list(data) == ["rows", "actions", "masks", "rewards", "terminations", "action_values"]
    assert {len(array) for array in data.values()} == {told["decisions"]}
    assert (facts["format"], facts["version"], facts["rules"]) == ("yatzy-dataset", 1, rules)
    starts = np.append(0, np.flatnonzero(data["terminations"]) + 1)
    assert len(starts) == 516
    for number in (0, 511, 514):
        games = Games(1, first_game=number, rules=rules)
        for i in range(starts[number], starts[number + 1]):
            assert (games.rows()[0] == data["rows"][i]).all()
            assert (games.masks()[0] == data["masks"][i]).all()
            assert data["masks"][i, data["actions"][i]]
            assert games.step(data["actions"][[i]])[0] == data["rewards"][i]
        assert games.done[0]
    values = solve(rules=rules).action_values(data["rows"])
    np.testing.assert_allclose(data["action_values"], values, rtol=1e-6)


def test_dataset__holds_no_more_for_more_games():
    peaks = []
    for games in (512, 1024, 3072):
        tracemalloc.start()
        dataset("greedy", "d.npz", games)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_dataset__that_fails_leaves_the_old_file():
    Path("d.npz").write_text("old")
    Path("bad.py").write_text("class Bot:\n    def act(self, rows): return [99] * len(rows)")
    assert "returned" in refusal("dataset", "bad.py:Bot", "--out", "d.npz")
    assert "name it d.npz" in refusal("dataset", "greedy", "--out", "d.csv")
    assert Path("d.npz").read_text() == "old"


def test_dataset__replaces_only_a_file_that_it_is_told_to():
    assert yatzy_json("dataset", "greedy", "--games", 2)["dataset"] == "dataset.npz"
    first = Path("dataset.npz").read_bytes()
    assert "--out" in refusal("dataset", "greedy", "--games", 3)
    assert Path("dataset.npz").read_bytes() == first
    yatzy_json("dataset", "greedy", "--games", 3, "--out", "dataset.npz")
    assert np.load("dataset.npz")["terminations"].sum() == 3


@pytest.mark.full
@pytest.mark.parametrize(
    ("games", "epochs", "least"),
    [(1500, 2, 190), pytest.param(60_000, 6, 252, marks=pytest.mark.slow)],
)
def test_example__clones_a_student(games, epochs, least):
    dataset("optimal", "d.npz", games)
    with tuned_torch(1):  # which undoes the example's own settings
        runpy.run_path(ROOT / "examples/imitation.py")["main"]("d.npz", "s.onnx", epochs, 500)
    assert load("s.onnx").strength["adjusted_mean"] > least
