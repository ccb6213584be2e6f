import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import ROOT, refusal, sets, wait_until, yatzy, yatzy_json
from tests.support.samples import sample_rows
from tests.support.training import BRIEF, THREE_ROUNDS, StopAtEvaluation, fitted, weights
from yatzy_agents import evaluate, evaluate_endgame, load
from yatzy_agents.learners.built_in import LEARNERS
from yatzy_agents.training.config_files import load_config
from yatzy_agents.training.exporting import best_of_run
from yatzy_agents.training.runs import Run
from yatzy_env import action_masks


@pytest.mark.parametrize("name", BRIEF)
def test_learner__gives_the_same_run_from_the_same_seed_even_if_resumed(name):
    straight = fitted("straight", name)
    with pytest.raises(KeyboardInterrupt):
        fitted("resumed", name, StopAtEvaluation())
    assert not torch.equal(weights(Run("resumed")), straight)
    assert torch.equal(fitted("resumed", name), straight)
    assert not torch.equal(fitted("other", name, seed=1, steps=64), fitted("same", name, steps=64))


def test_train__survives_ctrl_c_and_a_kill_then_beats_greedy_and_exports():
    run = Run("run")
    settings = sets(
        steps=300_000, evaluations=6, eval_games=100, final_games=500, checkpoint_seconds=0
    )
    command = [sys.executable, ROOT / "train.py", "configs/ppo.yaml", "--out", "run", *settings]
    for points, stop in ((1, signal.SIGINT), (2, signal.SIGKILL)):
        process = subprocess.Popen(
            command + ["--resume"] * (points > 1),
            stderr=subprocess.PIPE,
            text=True,
            # A shell's background job ignores Ctrl-C, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        wait_until(lambda: run.exists and len(run.read()["curve"]) >= points)  # noqa: B023
        assert "another process" in refusal("train", "--resume", "--out", "run")
        process.send_signal(stop)
        told = process.communicate()[1]
        assert "Traceback" not in told
        assert stop == signal.SIGKILL or "--resume --out run" in told
    assert "already holds a run" in refusal("train", "ppo", "--out", "run")
    assert "another 'seed'" in refusal("train", "--resume", "--out", "run", "--seed", 9)
    early = run.read()["curve"][0]

    result = yatzy_json("train", "--resume", "--out", "run")
    assert result["adjusted_ci95"][0] > evaluate("greedy", 500).adjusted.ci95[1] + 50
    assert run.read()["curve"][0] == early
    assert len(run.read()["curve"]) == 6
    assert run.read()["packages"]["torch"].startswith(torch.__version__[:4])
    rows = np.vstack([sample_rows(1), sample_rows(2)])
    assert (load("run").act(rows) == best_of_run(run).agent.act(rows)).all()
    assert evaluate("run@beginner", 500).adjusted.mean == pytest.approx(170, abs=10)

    board = EventAccumulator("run/tensorboard").Reload()
    assert {"games/upper_bonus_rate", "games/yatzy_rate", "time/steps_per_second"} < set(
        board.Tags()["scalars"]
    )
    assert board.Scalars("games/score")[-1].value > 150
    rates = [event.value for event in board.Scalars("train/learning_rate")]
    assert rates == sorted(rates, reverse=True)

    assert yatzy("evaluate", "run", "--games", 20, "--report", "report.html").returncode == 0
    assert "Learning curve" in Path("report.html").read_text()


def test_default__holds_a_tournament_and_exports_its_winner():
    entrants = {name: {"extends": name} | BRIEF[name] for name in ("dqn", "win")}
    result = yatzy_json("train", *sets(entrants=json.dumps(entrants), games=40, final_games=50))
    assert result["winner"] == "win"
    assert result["robot"] == "runs/default-1/robot.onnx"
    rows = sample_rows(2, games=4)
    for robot, entrant in (("", "win"), ("dqn", "dqn")):
        trained = best_of_run(Run(f"runs/default-1/{entrant}")).agent
        assert (load(f"runs/default-1/{robot}").act(rows) == trained.act(rows)).all()


def test_value_learner__nears_the_optimum_without_the_solver(monkeypatch):
    learner = LEARNERS["value"](load_config("value", {"steps": 60_000, "layers": [64, 64]}))
    with monkeypatch.context() as barred:
        barred.setattr("yatzy_agents.exact.solver.Solution.__getattribute__", None)
        while learner.steps < 60_000:
            learner.advance()
    assert evaluate(learner.policy, 300).adjusted.mean > 246


def test_selfplay__learns_with_neither_the_odds_nor_the_solver(monkeypatch):
    changes = {"start_card": THREE_ROUNDS, "steps": 30_000, "layers": [32, 32]}
    with monkeypatch.context() as barred:
        barred.setattr("yatzy_agents.exact.solver.Solution.__getattribute__", None)
        barred.setattr("yatzy_agents.exact.lookahead._prepared", None)
        barred.setattr("yatzy_agents.graphs.turn.ROLL_CHANCES", None)
        learner = LEARNERS["selfplay"](load_config("selfplay", changes))
        while learner.steps < changes["steps"]:
            learner.advance()
    own, by_thumb = (
        evaluate_endgame(agent, 3, 600, start_card=THREE_ROUNDS).given_away.mean
        for agent in (learner.policy, "heuristic")
    )
    assert own < by_thumb


def test_dqn__masks_its_exploration_and_its_target():
    learner = LEARNERS["dqn"](load_config("dqn", BRIEF["dqn"] | {"explore_start": 1}))
    learner.advance()  # its environment raises on an illegal action
    rows = sample_rows(1)
    targets = learner.model.q_net_target(torch.tensor(rows)).detach().numpy()
    assert ((targets > -1e30) == action_masks(rows)).all()


@pytest.mark.parametrize("name", ["ppo", "dqn", "value", "win"])
def test_nan__stops_the_run_and_keeps_the_last_good_checkpoint(name):
    done = yatzy("train", name, "--out", "run", *sets(**BRIEF[name] | {"learning_rate": 1e30}))
    assert done.returncode == 1
    assert "loss turned NaN" in done.stderr.splitlines()[-1]
    assert weights(Run("run")).isfinite().all()


def test_train__leaves_other_files_alone():
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep")
    assert "not an empty folder" in refusal("train", "ppo", "--out", "mine")
    assert "cannot write" in refusal("train", "ppo", "--out", "mine/notes.txt/run")
    assert "not a run folder" in refusal("train", "--resume", "--out", "mine")
    held = [Run.fresh("ppo") for _ in range(2)]
    assert [run.folder.name for run in held] == ["ppo-1", "ppo-2"]


def test_fresh_run__takes_the_folder_of_a_killed_start_and_no_other():
    Path("runs/ppo-1").mkdir(parents=True)
    Path("runs/ppo-1/notes.txt").write_text("keep")
    script = (
        "import os; from yatzy_agents.training.runs import Run; "
        "run = Run.fresh('ppo'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert Path("runs/ppo-2").is_dir()
    assert Run.fresh("ppo").folder.name == "ppo-2"


def test_compare__gives_intervals_across_seeds_and_none_for_one():
    from scipy import stats

    for folder, seed, rate in (
        ("a", 0, 1e-3),
        ("b", 1, 1e-3),
        ("c", 2, 1e-3),
        ("d", 0, 1e-3),
        ("e", 0, 1e-2),
    ):
        fitted(f"runs/{folder}", "value", seed=seed, learning_rate=rate, steps=640)
    data = yatzy_json("compare", "runs", "--report", "runs.html")
    three, one = data["groups"]
    assert three["seeds"] == [0, 1, 2]
    assert three["ci95"] == pytest.approx(
        stats.ttest_1samp(three["scores"], 0).confidence_interval(), rel=1e-4
    )
    assert (one["name"], one["ci95"]) == ("value learning_rate=0.01", None)
    assert list(data["left_out"]) == ["runs/d"]
    assert "no finding" in Path("runs.html").read_text()
