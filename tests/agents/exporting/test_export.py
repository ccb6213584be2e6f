"""Choosing a robot, writing it, and reading its weights back."""

import shutil

import pytest
import torch

from tests.support.commands import ROOT, refusal, yatzy_json
from tests.support.samples import sample_rows
from tests.support.training import SMALL_GAME
from yatzy_agents import export, load
from yatzy_agents.exporting import onnx_file
from yatzy_agents.exporting.onnx_file import to_onnx, weights_in
from yatzy_agents.graphs.ladder import LadderGraph
from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.graphs.selfplay import SelfPlayPolicy
from yatzy_agents.graphs.value import ValuePolicy
from yatzy_agents.players.strengths import RUNGS, Ladder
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


def test_graph_from_the_cache__is_the_traced_one_with_its_own_weights(monkeypatch):
    def graph(**settings):
        policy = MovePolicy([8], rules=SMALL_GAME, **settings)
        return LadderGraph(policy, Ladder([20], [1], [list(RUNGS[-1][1])], 20, ""))

    to_onnx(graph())
    second = graph()
    traced = onnx_file._traced(second)
    monkeypatch.delattr(torch.onnx, "export")
    assert to_onnx(second) == traced
    with pytest.raises(AttributeError, match="export"):  # a user's part is traced every time
        to_onnx(graph(network=lambda width: type("Own", (torch.nn.Linear,), {})(width, 8)))


@pytest.mark.parametrize("rules", ["forced-joker", SMALL_GAME | {"yatzy_bonus": 0}])
def test_value_robot__plays_from_its_weights_as_its_graph_does(rules):
    export(ValuePolicy([16, 16], rules), "value.onnx", games=10)
    robot, rows = load("value.onnx"), sample_rows(2, rules=rules)
    (preferences,) = robot.run(rows, "preferences")
    robot.run = None
    assert (robot.act(rows) == preferences.argmax(1)).mean() > 0.998
