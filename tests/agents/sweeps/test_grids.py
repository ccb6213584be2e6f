"""A sweep's grid, which needs no Ray, and what `compare` makes of it."""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from scipy import stats

from tests.support.commands import refusal, wait_until, yatzy_json
from tests.support.training import SMALL_GAME
from yatzy_agents import load
from yatzy_agents.stats.intervals import difference_interval

WITHOUT_RAY = "import sys; sys.modules['ray'] = sys.modules['optuna'] = None; from yatzy_agents.cli import main; main()"  # noqa: E501
CONFIG = {
    "reward": "mine.py:reward",
    "start_card": {"yatzy": 0},
    "rules": SMALL_GAME,
    "steps": 4096,
    "n_envs": 64,
    "layers": [16],
    "evaluations": 1,
    "eval_games": 100,
    "final_games": 10,
    "sweep": {"seeds": [0, 1], "grid": {"learning_rate": [1e-6, 1e-2], "gamma": [0.9, 1]}},
}


def test_grid__survives_a_kill_without_ray_and_compares_its_groups():
    Path("grid.yaml").write_text(json.dumps(CONFIG))
    Path("mine.py").write_text(
        "def reward(rows, actions, next_rows, rewards, done): return rewards"
    )
    command = [sys.executable, "-c", WITHOUT_RAY, "sweep", "--out", "grid"]
    driver = psutil.Popen([*command, "grid.yaml", "--workers", "2"], stderr=subprocess.DEVNULL)
    wait_until(lambda: len(list(Path("grid").rglob("best.pt"))) >= 1)
    workers = driver.children()
    driver.kill()
    driver.wait()
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers), 10)

    result = yatzy_json("sweep", "--resume", "--out", "grid", "--no-export")
    assert [trial["status"] for trial in result["trials"]] == ["complete"] * 4
    assert (result["robot"], list(Path().rglob("*.onnx"))) == (None, [])
    assert result["trials"][0]["settings"]["learning_rate"] == 1e-2

    data = yatzy_json("compare", "grid")
    scores = {group["name"]: group["scores"] for group in data["groups"]}
    assert sorted(scores.values()) == sorted(trial["scores"] for trial in result["trials"])
    assert len(data["differences"]) == 6
    for pair in data["differences"]:
        welch = stats.ttest_ind(*map(scores.get, pair["groups"]), equal_var=False)
        assert pair["ci95"] == pytest.approx(welch.confidence_interval(), rel=2e-3, abs=1e-3)

    assert yatzy_json("sweep", "--resume", "--out", "grid")["trials"] == result["trials"]
    assert load("grid").strength["start_card"] == {"yatzy": 0}


def test_difference__needs_two_seeds_on_each_side():
    assert difference_interval([1, 2], [3]) is None
    assert difference_interval([1, 2], [3, 3]) == pytest.approx([-7.853, 4.853], abs=1e-2)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("sweep.trials=3", "leave out sweep.trials"),
        ("sweep.grid={gamma: [1, 1]}", "repeats a choice"),
        ("sweep.grid={gamma: 1}", "sweep.grid.gamma"),
        ("sweep.grid={seed: [1, 2]}", "list the seeds in sweep.seeds"),
        ("sweep.grid={network: [null, 'missing.py:Net']}", "no such file"),
    ],
)
def test_grid__that_is_bad_is_refused_before_any_training(change, words):
    assert words in refusal("sweep", "ablation", "--set", change)
    assert not Path("runs").exists()
