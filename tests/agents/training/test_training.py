import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import ROOT, refusal, sets, wait_until, yatzy, yatzy_json
from tests.support.samples import sample_rows
from tests.support.training import (
    BRIEF,
    THREE_ROUNDS,
    StopAtEvaluation,
    built,
    fitted,
    stopped,
    weights,
)
from yatzy_agents import duel, evaluate, evaluate_endgame, load, solve, train
from yatzy_agents.training.exporting import best_of_run
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.progress_bars import TrainingBars
from yatzy_agents.training.runs import Run
from yatzy_env import YatzyError, action_masks


def generators():
    return random.random(), np.random.random(), torch.rand(1).item()


class Drawing(Listener):
    def stepped(self, run, steps, total):
        generators()


@pytest.mark.parametrize("name", BRIEF)
def test_learner__gives_the_same_weights_if_resumed_or_its_caller_draws(name):
    straight = fitted("straight", name, Drawing())
    assert not torch.equal(stopped("resumed", name), straight)
    assert torch.equal(fitted("resumed", name), straight)
    first, second = (built(name, **BRIEF[name], seed=seed) for seed in (0, 1))
    assert not torch.equal(*(next(each.policy.parameters()) for each in (first, second)))
    assert (first.games.rows() != second.games.rows()).any()

    assert 5 < Run("straight").read()["curve"][-1]["mean"] < 70  # of its start card's three rounds
    assert EventAccumulator("straight/tensorboard").Reload().Scalars("games/score")[-1].value < 70


def test_train__survives_a_kill_and_ctrl_c_then_beats_greedy_and_exports(monkeypatch):
    run = Run("run")
    settings = sets(
        steps=131_072, evaluations=4, eval_games=20, final_games=100, checkpoint_seconds=0
    )
    command = [sys.executable, ROOT / "train.py", "configs/ppo.yaml", "--out", "run", *settings]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: run.exists and run.read()["curve"])
            assert "another process" in refusal("train", "--resume", "--out", "run")
        finally:
            process.kill()
    with monkeypatch.context() as pressed:
        pressed.setattr(TrainingBars, "evaluated", StopAtEvaluation.evaluated)
        told = yatzy("train", "configs/ppo.yaml", "--resume", "--out", "run", *settings)
    assert (told.returncode, "--resume --out run" in told.stderr) == (130, True)
    assert "already holds a run" in refusal("train", "ppo", "--out", "run")
    assert "another 'seed'" in refusal("train", "--resume", "--out", "run", "--seed", 9)
    early = run.read()["curve"][0]

    result = yatzy_json("train", "--resume", "--out", "run")
    assert result["adjusted_ci95"][0] > evaluate("greedy", 500).adjusted.ci95[1] + 50
    assert run.read()["curve"][0] == early
    assert len(run.read()["curve"]) == 4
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


def test_value_learner__nears_the_optimum_without_the_solver(monkeypatch):
    learner = built("value", steps=30_000, layers=[64, 64])
    with monkeypatch.context() as barred:
        barred.setattr("yatzy_agents.exact.solver.Solution.__getattribute__", None)
        while learner.steps < 30_000:
            learner.advance()
    assert evaluate(learner.policy, 200).adjusted.mean > 243


def test_selfplay__learns_with_neither_the_odds_nor_the_solver(monkeypatch):
    changes = {"start_card": THREE_ROUNDS, "steps": 16_000, "layers": [32, 32]}
    with monkeypatch.context() as barred:
        barred.setattr("yatzy_agents.exact.solver.Solution.__getattribute__", None)
        barred.setattr("yatzy_agents.exact.lookahead._prepared", None)
        barred.setattr("yatzy_agents.graphs.turn.ROLL_CHANCES", None)
        learner = built("selfplay", **changes)
        while learner.steps < changes["steps"]:
            learner.advance()
    own, by_thumb = (
        evaluate_endgame(agent, 3, 200, start_card=THREE_ROUNDS).given_away.mean
        for agent in (learner.policy, "heuristic")
    )
    assert own < by_thumb


def test_dqn__masks_its_exploration_and_its_target():
    learner = built("dqn", **BRIEF["dqn"], explore_start=1)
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


def test_start_card__reaches_evaluate_and_duel_from_the_command_line():
    typed = ",".join(f"{box}=0" for box in THREE_ROUNDS)
    optimum = solve().expected_total(THREE_ROUNDS)
    solo = yatzy_json("evaluate", "optimal", "--start-card", typed, "--report", "page.html")
    assert solo["optimum"] == pytest.approx(solo["adjusted_mean"]) == pytest.approx(optimum)
    assert solo["mean"] == pytest.approx(optimum, abs=1)
    shown = yatzy("duel", "value", "greedy", "--games", 20, "--start-card", typed).stdout
    assert "from a card with 3 boxes open" in shown
    assert "--save" in refusal("duel", "value", "greedy", "--start-card", typed, "--save", "games")


def test_start_card__leaves_the_luck_adjusted_figures_unbiased():
    solo = evaluate("greedy", 8000, start_card=THREE_ROUNDS)
    assert solo.adjusted.mean == pytest.approx(solo.plain.mean, abs=4 * solo.plain.error)
    met = duel("optimal", "heuristic", 1000, start_card=THREE_ROUNDS)
    assert met.adjusted.mean == pytest.approx(met.plain.mean, abs=4 * met.plain.error)
    assert met.points.sum() / met.games < 120


def test_tournament__checks_every_entrant_before_it_trains_the_first():
    Path("mine.py").write_text("def good(*a): return a[3]\ndef bad(*a): return a[9]")
    entrants = {"a": {"extends": "value"} | BRIEF["value"], "b": BRIEF["ppo"] | {"steps": 1}}
    changes = {"entrants": entrants, "start_card": THREE_ROUNDS}
    with pytest.raises(YatzyError, match="IndexError"):
        train(changes=changes | {"entrants.b.reward": "mine.py:bad"})
    assert not Path("runs").exists()
    with pytest.raises(KeyboardInterrupt):
        train(changes=changes | {"entrants.b.reward": "mine.py:good"}, listener=StopAtEvaluation())
    assert len(Run("runs/default-1/a").read()["curve"]) == 1
