"""Training keeps what it was given: the strength of `init`, and the files that are there."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import ROOT, refusal, sets, yatzy, yatzy_json
from tests.support.samples import sample_rows
from tests.support.training import BRIEF, THREE_ROUNDS, StopAtEvaluation, fitted
from yatzy_agents import load
from yatzy_agents.cluster.trials import run_trial
from yatzy_agents.sweeps.config import SweepConfig
from yatzy_agents.sweeps.journal import trial_run
from yatzy_agents.training import checkpoints
from yatzy_agents.training.building import begun
from yatzy_agents.training.config_files import load_config
from yatzy_agents.training.exporting import best_of_run
from yatzy_agents.training.runs import Run
from yatzy_agents.training.selection import gain_of
from yatzy_env import ROLL_CHANCES

AS_SHIPPED = {"layers": [128, 128], "n_envs": 512, "batch_size": 1024, "evaluations": 1}


def scores(folder):
    return {point["steps"]: point["score"] for point in Run(folder).read()["curve"]}


@pytest.mark.parametrize(
    ("config", "changes", "margin"),
    [
        ("ppo", {"init": "ppo", "opponent": "optimal", "steps": 200_000}, 0.015),
        ("dqn", {"init": "dqn", "opponent": "optimal", "steps": 100_000}, 0.02),
        ("ppo", {"init": "dqn", "steps": 50_000}, 2),
    ],
)
def test_init__with_default_settings_ends_near_its_start(config, changes, margin):
    fitted("run", config, **AS_SHIPPED | changes, eval_games=200)
    start, last = scores("run").values()
    assert start > (0.44 if "opponent" in changes else 245)
    assert last > start - margin


@pytest.mark.parametrize("name", ["ppo", "ppo-long", "ppo-duel", "dqn", "value", "win", "selfplay"])
def test_init__lowers_a_stock_configs_rates_but_not_the_users(name):
    Path("mine.yaml").write_text(f"extends: {name}\nlearning_rate: 4e-3")
    started = load_config(name, {"init": "run"})
    assert started.learning_rate <= 1e-4 < 1e-3 < load_config(name).learning_rate
    assert getattr(started, "entropy_start", 0) <= 0.01
    assert getattr(started, "explore_start", 0) <= 0.02
    assert load_config("mine.yaml", {"init": "run"}).learning_rate == 4e-3


def test_init__lowers_the_rates_of_an_entrant_and_of_a_sweeps_trials():
    entrants = load_config("default", {"entrants.win.init": "robot"}).entrants
    assert (entrants["win"].learning_rate, entrants["ppo"].learning_rate) == (1e-4, 4e-3)
    grid = SweepConfig.load("win", {"sweep.grid": {"init": [None, "robot"]}})
    stored = SweepConfig.of(json.loads(json.dumps(grid.to_dict())))
    assert [stored.at(point, 0).learning_rate for point in stored.points()] == [2e-3, 1e-4]
    assert SweepConfig.load("ppo", {"init": "ppo"}).search.space["learning_rate"]["high"] < 1e-3


def test_init__that_training_spoils_is_what_is_exported_and_that_is_said():
    changes = {"init": "ppo", "steps": 16_384, "learning_rate": 6e-3, "evaluations": 1}
    done = yatzy("train", "ppo", "--out", "run", *sets(**changes, eval_games=10, final_games=20))
    assert "Nothing was gained" in done.stdout
    result, (start, last) = Run("run").read()["result"], Run("run").read()["curve"]
    assert start["ci95"][0] < last["score"]  # in so few games it does not look worse
    assert (result["gained"], result["start"]["steps"]) == (False, 0)
    assert (load("run").act(rows := sample_rows(1)) == load("ppo").act(rows)).all()
    board = EventAccumulator("run/tensorboard").Reload()
    assert [event.step for event in board.Scalars("eval/score")] == [0, 16_384]
    fitted("next", "ppo", **AS_SHIPPED, init="run", steps=1, eval_games=10)
    assert scores("next")[0] == start["score"]


@pytest.mark.parametrize("name", ["ppo", "dqn"])
def test_init__that_training_improves_resumes_exactly_and_gives_its_best(name):
    fitted("weak", name, steps=64, start_card=THREE_ROUNDS)
    changes = {"init": "weak", "start_card": THREE_ROUNDS, "learning_rate": 3e-3}
    straight = fitted("straight", name, **changes)
    for _ in range(2):  # at step 0, and halfway
        with pytest.raises(KeyboardInterrupt):
            fitted("run", name, StopAtEvaluation(), **changes)
    assert torch.equal(fitted("run", name, **changes), straight)
    found = scores("run")
    assert list(found) == [0, 16_384, 32_768]
    assert checkpoints.load(Run("run").best)["steps"] == max(found, key=found.get)
    assert gain_of(Run("run"))["gained"]


def test_sweeps_trial__with_init_is_judged_on_its_evaluations_after_step_0(monkeypatch):
    monkeypatch.setattr("ray.tune.report", (reports := []).append)
    monkeypatch.setenv("YATZY_THREADS", "1")
    fitted("weak", "value", steps=64)
    changes = BRIEF["value"] | {"init": "weak", "steps": 4096, "sweep.seeds": [0]}
    run_trial(point := {"learning_rate": 1e-3}, SweepConfig.load("value", changes), Path())
    found = scores(trial_run(Path(), point, 0).folder)
    assert list(found) == [0, 2048, 4096]
    assert [report["score"] for report in reports] == [found[2048], found[4096]]


def test_selfplay__with_init_keeps_the_odds_that_it_had_counted():
    learner = begun(load_config("selfplay", {"init": "selfplay", "steps": 1}))
    learner.advance()
    counted = learner.policy.solo.look_ahead.chances.numpy()
    assert counted == pytest.approx(ROLL_CHANCES[: len(counted)], abs=0.015)


SPOILING = """
calls = 0
def reward(rows, actions, next_rows, rewards, done):
    global calls
    calls += 1
    return rewards if calls <= 100 else -rewards
"""


def test_more_steps__keep_a_finished_runs_policy_unless_they_beat_it_on_the_same_deals():
    Path("spoiling.py").write_text(SPOILING)
    config, rows = ROOT / "examples/my_learner.yaml", sample_rows(1)
    changes = {"reward": "spoiling.py:reward", "start_card": THREE_ROUNDS, "layers": [8]}
    changes |= {"n_envs": 64, "evaluations": 1}
    fitted("run", config, **changes, steps=6400, eval_games=10)
    finished = best_of_run(Run("run")).agent.act(rows)
    fitted("run", config, **changes, steps=12_800, eval_games=12)
    first, last = Run("run").read()["curve"]
    assert first["ci95"][0] < last["ci95"][1]  # the intervals alone would not tell them apart
    assert (best_of_run(Run("run")).agent.act(rows) == finished).all()
    assert last["score"] < checkpoints.load(Run("run").best)["score"] != first["score"]
    assert gain_of(Run("run"))["gained"] is False


@pytest.fixture
def runs():
    for folder, seed, rate in (("a", 0, 1e-3), ("b", 1, 1e-3), ("c", 0, 1e-2), ("d", 1, 1e-2)):
        fitted(f"runs/{folder}", "value", seed=seed, learning_rate=rate, steps=64, eval_games=10)


def test_export__replaces_only_a_file_that_it_is_told_to():
    Path("robot.onnx").write_text("mine")
    assert "--out" in refusal("export", "no-such-agent")
    assert Path("robot.onnx").read_text() == "mine"
    yatzy_json("export", "ppo", "--games", 10, "--out", "robot.onnx")
    assert load("robot.onnx").strength["games"] == 10
    assert "would be lost" in refusal("export", "robot.onnx", "dqn", "--out", "./robot.onnx")
    yatzy_json("export", "robot.onnx", "--games", 12, "--out", "robot.onnx")
    shutil.move("robot.onnx", "kept.onnx")
    assert yatzy_json("export", "kept.onnx", "--games", 10)["robot"] == "robot.onnx"
    assert sorted(path.name for path in Path().iterdir()) == ["kept.onnx", "robot.onnx"]


def test_outputs__replace_no_file_of_a_run_and_no_plot_of_the_users(runs):
    for file in ("robot.onnx", "checkpoints/best.pt"):
        assert "belongs to the run" in refusal("export", "runs/b", "--out", f"runs/a/{file}")
    assert "belongs to the run" in refusal("compare", "runs", "--report", "runs/a/run.json")
    Path("mine-2.svg").write_text("mine")
    assert "would replace mine-2.svg" in refusal("compare", "runs", "--figure", "mine.svg")
    assert Path("mine-2.svg").read_text() == "mine"
    for kind in ("svg", "pdf", "png") * 2:
        yatzy_json("compare", "runs", "--figure", f"plots.{kind}")
    assert len(list(Path().glob("plots*"))) == 6
