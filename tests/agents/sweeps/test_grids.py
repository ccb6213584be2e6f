"""A sweep's grid, which needs no Ray, and what `compare` makes of it."""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from scipy import stats

from tests.support.commands import ROOT, refusal, run, wait_until, yatzy_json
from tests.support.training import THREE_ROUNDS
from yatzy_agents import load
from yatzy_agents.stats.intervals import difference_interval

WITHOUT_RAY = "import sys; sys.modules['ray'] = sys.modules['optuna'] = None; from yatzy_agents.cli import main; main()"  # noqa: E501
CONFIG = {
    "learner": f"{ROOT}/examples/my_learner.py:QLearner",
    "start_card": THREE_ROUNDS,
    "steps": 30_720,
    "layers": [16],
    "evaluations": 2,
    "eval_games": 200,
    "final_games": 50,
    "sweep": {"seeds": [0, 1, 2], "grid": {"learning_rate": [1e-6, 1e-2], "noise": [0.01, 0.05]}},
}


def test_grid__survives_a_kill_without_ray_and_compares_its_groups():
    Path("grid.yaml").write_text(json.dumps(CONFIG))
    command = [sys.executable, "-c", WITHOUT_RAY, "sweep", "--out", "grid"]
    driver = psutil.Popen([*command, "grid.yaml", "--workers", "2"], stderr=subprocess.DEVNULL)
    wait_until(lambda: len(list(Path("grid").rglob("best.pt"))) >= 2)
    workers = driver.children()
    driver.kill()
    driver.wait()
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers), 10)

    result = json.loads(run(*command, "--resume", "--no-export", "--json"))
    assert [trial["status"] for trial in result["trials"]] == ["complete"] * 4
    assert (result["robot"], list(Path().rglob("*.onnx"))) == (None, [])
    assert result["trials"][0]["settings"]["learning_rate"] == 1e-2

    data = yatzy_json("compare", "grid", "--figure", "plots.svg", "--report", "page.html")
    scores = {group["name"]: group["scores"] for group in data["groups"]}
    assert sorted(scores.values()) == sorted(trial["scores"] for trial in result["trials"])
    assert len(data["differences"]) == 6
    for pair in data["differences"]:
        welch = stats.ttest_ind(*map(scores.get, pair["groups"]), equal_var=False)
        assert pair["ci95"] == pytest.approx(welch.confidence_interval(), rel=2e-3, abs=1e-3)
    assert all("<svg" in Path(name).read_text() for name in ("plots.svg", "plots-2.svg"))
    yatzy_json("compare", "grid", "--figure", "plots.pdf")
    assert Path("plots.pdf").read_bytes().startswith(b"%PDF")
    assert ".svg, .pdf or .png" in refusal("compare", "grid", "--figure", "plots.doc")

    assert yatzy_json("sweep", "--resume", "--out", "grid")["trials"] == result["trials"]
    assert load("grid").strength["start_card"] == THREE_ROUNDS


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
