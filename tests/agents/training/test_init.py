"""`init`: where its weights come from, and that training keeps their strength."""

import json
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import ROOT, refusal, sets
from tests.support.samples import sample_rows
from tests.support.training import BRIEF, THREE_ROUNDS, built, fitted, stopped
from yatzy_agents import load
from yatzy_agents.cluster.trials import run_trial
from yatzy_agents.sweeps.config import SweepConfig
from yatzy_agents.sweeps.journal import trial_run
from yatzy_agents.training import checkpoints
from yatzy_agents.training.best_checkpoint import gain_of
from yatzy_agents.training.config import load_config
from yatzy_agents.training.config_files import read_config
from yatzy_agents.training.exporting import best_of_run
from yatzy_agents.training.runs import Run

AS_SHIPPED = {"layers": [128, 128], "n_envs": 512, "batch_size": 1024, "evaluations": 1}
AS_SHIPPED |= {"start_card": None}


def scores(folder):
    return {point["steps"]: point["score"] for point in Run(folder).read()["curve"]}


@pytest.mark.parametrize(
    ("config", "init"),
    [(name, name) for name in ("ppo", "ppo-raw", "ppo-selfplay", "dqn", "value")]
    + [("ppo-duel", "ppo"), ("win", "robot")],
)
def test_init__from_a_shipped_robot_plays_its_moves(config, init):
    learner, rows = built(config, init=init), sample_rows(2, games=3)
    assert (learner.policy.act(rows) == load(init).act(rows)).mean() > 0.995
    if config == "dqn":
        assert (learner.model.q_net_target.policy.act(rows) == learner.policy.act(rows)).all()


def test_init__from_a_run_takes_its_critic_only_for_the_same_game():
    trained, rows = fitted("solo", "ppo", steps=1), sample_rows(2)
    again, dueller, fresh = (
        built(name, **BRIEF[name] | more)
        for name, more in (
            ("ppo", {"init": "solo"}),
            ("ppo-duel", {"init": "solo"}),
            ("ppo-duel", {}),
        )
    )
    assert torch.equal(torch.cat([x.ravel() for x in again.network.state_dict().values()]), trained)
    assert (dueller.policy.act(rows) == best_of_run(Run("solo")).agent.act(rows)).mean() > 0.999
    assert torch.equal(dueller.network.critic.query.weight, fresh.network.critic.query.weight)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"init": "ppo", "layers": [8]}, "trained with layers=[128, 128]"),
        ({"init": "value"}, "trained with learner=value"),
        ({"init": "ppo", "inputs": "features"}, "do not fit"),
        ({"init": "heuristic"}, "has no weights"),
        ({"init": "easy"}, "has no weights"),
        ({"init": "ppo", "rules": "no-bonus"}, "is for the rules"),
        ({"opponent": []}, "list of 1 to 256"),
        ({"opponent": ["self", "gredy"]}, "did you mean 'greedy'"),
        ({"start_card": {"ones": 7}}, "bad start_card: ones cannot hold 7"),
    ],
)
def test_train__refuses_a_bad_start_or_pool_before_it_makes_a_folder(changes, words):
    assert words in refusal("train", "ppo", *sets(**changes))
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("config", "changes", "margin"),
    [
        ("ppo", {"init": "ppo", "opponent": "optimal", "steps": 50_000}, 0.02),
        ("dqn", {"init": "dqn", "opponent": "optimal", "steps": 30_000}, 0.02),
        ("ppo", {"init": "dqn", "steps": 30_000}, 2),
    ],
)
def test_init__with_default_settings_ends_near_its_start(config, changes, margin):
    fitted("run", config, **AS_SHIPPED | changes, eval_games=100)
    start, last = scores("run").values()
    assert start > (0.44 if "opponent" in changes else 245)
    assert last > start - margin


@pytest.mark.parametrize(
    "name",
    ["ppo", "ppo-long", "ppo-raw", "ppo-selfplay", "ppo-duel", "dqn", "value", "win", "selfplay"],
)
def test_init__lowers_a_stock_configs_rates_but_not_the_users(name):
    Path("mine.yaml").write_text(f"extends: {name}\nlearning_rate: 4e-3")
    started = load_config(name, {"init": "run"})
    assert started.learning_rate <= 1e-4 < 1e-3 < load_config(name).learning_rate
    assert getattr(started, "entropy_start", 0) <= 0.01
    assert getattr(started, "explore_start", 0) <= 0.02
    assert load_config("mine.yaml", {"init": "run"}).learning_rate == 4e-3


def test_init__lowers_the_rates_of_an_entrant_and_of_a_sweeps_trials():
    entrants = load_config("default", {"entrants.win.init": "robot"}).entrants
    assert (entrants["win"].learning_rate, entrants["ppo"].learning_rate) == (1e-4, 1e-2)
    grid = SweepConfig.read(read_config("win", {"sweep.grid": {"init": [None, "robot"]}}))
    stored = SweepConfig.of(json.loads(json.dumps(grid.to_dict())))
    assert [stored.at(point, 0).learning_rate for point in stored.points()] == [2e-3, 1e-4]
    assert (
        SweepConfig.read(read_config("ppo", {"init": "ppo"})).search.space["learning_rate"]["high"]
        < 1e-3
    )


def test_init__that_training_spoils_stays_the_best_though_few_games_do_not_show_it():
    changes = AS_SHIPPED | {"eval_games": 10}
    fitted("run", "ppo", **changes, init="ppo", steps=16_384, learning_rate=6e-3)
    start, last = Run("run").read()["curve"]
    assert start["ci95"][0] < last["ci95"][1]
    assert gain_of(Run("run")) == {
        "gained": False,
        "start": {key: start[key] for key in ("steps", "score", "ci95")},
    }
    rows = sample_rows(1, games=3)
    assert (best_of_run(Run("run")).agent.act(rows) == load("ppo").act(rows)).mean() > 0.995
    board = EventAccumulator("run/tensorboard").Reload()
    assert [event.step for event in board.Scalars("eval/score")] == [0, last["steps"]]
    stopped("next", "ppo", **changes, init="run")
    assert scores("next") == {0: start["score"]}


@pytest.mark.parametrize("name", ["ppo", "dqn"])
def test_init__that_training_improves_resumes_exactly_and_gives_its_best(name):
    fitted("weak", name, steps=64, learning_rate=1e-9)
    changes = {"init": "weak", "learning_rate": 3e-3, "eval_games": 100}
    straight = fitted("straight", name, **changes)
    for _ in range(2):  # at step 0, and halfway
        stopped("run", name, **changes)
    assert torch.equal(fitted("run", name, **changes), straight)
    found = scores("run")
    assert [steps // 16_384 for steps in found] == [0, 1, 2]
    assert checkpoints.load(Run("run").best)["steps"] == max(found, key=found.get)
    assert gain_of(Run("run"))["gained"]


@pytest.mark.full
def test_sweeps_trial__with_init_is_judged_on_its_evaluations_after_step_0(monkeypatch):
    monkeypatch.setattr("ray.tune.report", (reports := []).append)
    monkeypatch.setenv("YATZY_THREADS", "1")
    fitted("weak", "value", steps=64)
    changes = BRIEF["value"] | {"init": "weak", "sweep.seeds": [0]}
    run_trial(
        point := {"learning_rate": 1e-3}, SweepConfig.read(read_config("value", changes)), Path()
    )
    found = scores(trial_run(Path(), point, 0).folder)
    assert list(found) == [0, 512, 1024]
    assert [report["score"] for report in reports] == [found[512], found[1024]]


def test_selfplay__with_init_keeps_the_odds_that_it_had_counted():
    learner = built("selfplay", init="selfplay", steps=1)
    counted = (chances := learner.policy.solo.look_ahead.chances).clone()
    learner.advance()
    assert 0 < (chances - counted).abs().max() < 0.01


SPOILING = """
class reward:
    calls = 0
    def __call__(self, rows, actions, next_rows, rewards, done):
        self.calls += 1
        return rewards if self.calls <= 100 else -rewards
    def state_dict(self): return {"calls": self.calls}
    def load_state_dict(self, state): self.calls = state["calls"]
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
