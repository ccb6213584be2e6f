"""What a release played and stored, this one plays and opens. `freeze.py` made the folders."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.released import trajectories
from tests.released.freeze import RUNS
from tests.support.commands import yatzy_json
from tests.support.plain_rules import HOUSES
from tests.support.training import StopAtEvaluation
from yatzy_agents import dataset, load, review, tournament, train
from yatzy_agents.evaluation.records import Record
from yatzy_agents.training import checkpoints
from yatzy_agents.training.loop import TrainingLoop
from yatzy_agents.training.runs import Run
from yatzy_env import Rules

RELEASE = Path(__file__).with_name("d90e66a")
NEW = RELEASE.with_name("new-formats")  # those that came after it


def stored(name):
    return json.loads((RELEASE / name).read_text("utf-8"))


@pytest.mark.parametrize("case", trajectories.CASES)
def test_trajectory__is_the_released_one(case):
    assert list(trajectories.CASES[case]()) == stored("trajectories.json")[case].split()


@pytest.mark.parametrize("name", RUNS)
def test_killed_run__resumes_from_its_own_state(name):
    shutil.copytree(RELEASE / "training" / name, "run")
    run_, curve = Run("run"), Run("run").read()["curve"]
    before = torch.load(run_.last, weights_only=True)["learner"]
    learner = (trainer := TrainingLoop(run_.config(), run_)).learner
    assert 0 < learner.steps == before["steps"] < RUNS[name]["steps"]
    assert (learner.games.totals == before["arrays"]["cards"]["total"].numpy()).all()
    assert (learner.games.state["key"] == before["arrays"]["games"]["key"].numpy()).all()
    for key, weights in learner.network.state_dict().items():
        assert torch.equal(weights, before["network"][key])

    trainer.close()
    with pytest.raises(KeyboardInterrupt):
        train(None, "run", resume=True, listener=StopAtEvaluation())
    assert run_.read()["curve"][:-1] == curve
    assert checkpoints.load(run_.last)["learner"]["steps"] > before["steps"]


def test_robot__plays_the_same_moves_under_the_default_rules():
    robot, known = load(RELEASE / "training/finished", rules="forced-joker"), stored("robot.json")
    assert robot.rules == Rules.named()
    assert robot.act(np.array(known["rows"])).tolist() == known["actions"]
    assert len(yatzy_json("compare", RELEASE / "training")["groups"]) == 1


def test_record__opens_whole_and_reviews_the_same():
    assert Record.load(RELEASE / "game-0001.json").to_dict() == stored("game-0001.json")
    players = review(RELEASE / "game-0001.json")["players"]
    assert players == [pytest.approx(player, abs=1e-9) for player in stored("review.json")]


def test_dataset_1_and_journal_1__open_whole():
    dataset("greedy", "again.npz", 2)
    with np.load(NEW / "dataset-1.npz") as old, np.load("again.npz") as new:
        assert (old.zip.comment, list(old)) == (new.zip.comment, list(new))
        assert all(np.allclose(old[key], new[key]) for key in old)
    shutil.copytree(NEW / "journal-1", "journal")
    result = tournament(["greedy", "heuristic"], 6, journal="journal")
    assert (result.resumed, result.duels[0].counts.tolist()) == (1, [6, 0, 0])


def test_record_with_house_points__opens_whole():
    path = NEW / "game-with-points.json"
    record = Record.load(path)
    assert record.to_dict() == json.loads(path.read_text("utf-8"))
    assert record.rules == Rules.named(HOUSES["odd-points"])
    assert [player["total"] for player in review(path)["players"]] == record.to_dict()["totals"]


def test_record_with_marks_and_robot_with_ladder__open_whole():
    path = NEW / "game-with-marks.json"
    assert Record.load(path).to_dict() == json.loads(path.read_text("utf-8"))
    known = json.loads((NEW / "robot-with-ladder.json").read_text())
    actions = load(NEW / "robot-with-ladder.onnx").act_at(known["rows"], known["strength"], 7)
    assert actions.tolist() == known["actions"]
