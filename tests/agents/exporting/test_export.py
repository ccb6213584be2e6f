"""Choosing a robot, writing it, and reading its weights back."""

import shutil

import pytest
import torch

from tests.support.commands import ROOT, refusal, yatzy_json
from tests.support.samples import sample_rows
from yatzy_agents import export, load
from yatzy_agents.exporting.onnx_file import weights_in
from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.graphs.selfplay import SelfPlayPolicy
from yatzy_agents.graphs.value import ValuePolicy
from yatzy_env import YatzyError


def test_export__picks_the_best_and_measures_it_on_other_games():
    result = yatzy_json("export", "dqn", "ppo", "--out", "best.onnx", "--games", 100)
    chosen_by = {entry["agent"]: entry["score"] for entry in result["selection"]["scores"]}
    assert result["winner"] == "ppo"
    assert result["adjusted_mean"] != chosen_by["ppo"]
    measured = yatzy_json("evaluate", "best.onnx", "--games", 100)
    assert load("best.onnx").strength["mean"] == measured["mean"]


@pytest.mark.parametrize(
    ("name", "words"), [("heuristic", "heuristic has no graph"), ("easy", "easy is a level")]
)
def test_export__refuses_by_name(name, words, tmp_path):
    assert words in refusal("export", name)
    assert list(tmp_path.iterdir()) == []


def test_released_run__gains_strengths_when_exported_again():
    shutil.copytree(ROOT / "tests/released/d90e66a/training/finished", "run")
    export("run", "again.onnx", games=10)
    assert load("again.onnx@150").ladder.lowest == 120
    rows = sample_rows(1, 4)
    assert (load("again.onnx").act(rows) == load("run").act(rows)).all()
    with pytest.raises(YatzyError, match="is a level"):
        export("again.onnx@150", "weak.onnx")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("ppo", lambda: MovePolicy([128, 128])),
        ("value", lambda: ValuePolicy([128, 128, 128])),
        ("selfplay", lambda: SelfPlayPolicy([128, 128], 6)),
    ],
)
def test_stored_robot__gives_back_all_its_weights_by_name(name, make):
    policy, robot, rows = make(), load(name), sample_rows(2, 2)
    policy.load_state_dict(weights_in(robot.data, policy.state_dict()))
    (expected,) = robot.run(rows, "action")
    assert (policy(torch.tensor(rows)).argmax(1).numpy() == expected).all()
