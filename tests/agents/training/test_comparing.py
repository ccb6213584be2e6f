"""Comparing runs, and keeping a command's output from replacing their files."""

import csv
import shutil
from pathlib import Path

import pytest
from scipy import stats

from tests.support.commands import ROOT, refusal, yatzy, yatzy_json
from tests.support.training import fitted
from yatzy_agents import compare, load
from yatzy_agents.training.runs import Run


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, seed, rate in zip("abcde", (0, 1, 2, 0, 0), (*[1e-3] * 4, 1e-2), strict=True):
        fitted(folder / name, "value", seed=seed, learning_rate=rate, steps=64)
    return folder


@pytest.fixture
def runs(trained):
    shutil.copytree(trained, "runs")


def test_compare__gives_intervals_across_seeds_and_none_for_one(runs):
    data = yatzy_json("compare", "runs", "--report", "runs.html")
    three, one = data["groups"]
    assert three["seeds"] == [0, 1, 2]
    assert three["ci95"] == pytest.approx(
        stats.ttest_1samp(three["scores"], 0).confidence_interval(), rel=1e-4
    )
    assert (one["name"], one["ci95"]) == ("e (learning_rate=0.01)", None)
    assert list(data["left_out"]) == ["runs/d"]
    assert "no finding" in Path("runs.html").read_text()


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
    for seed in (1, 2):  # a second group with an interval, for a second plot
        fitted(f"runs/e{seed}", "value", seed=seed, learning_rate=1e-2, steps=64)
    Path("mine-2.svg").write_text("mine")
    assert "would replace mine-2.svg" in refusal("compare", "runs", "--figure", "mine.svg")
    assert Path("mine-2.svg").read_text() == "mine"
    for kind in ("svg", "pdf", "png") * 2:
        yatzy_json("compare", "runs", "--figure", f"plots.{kind}")
    assert len(list(Path().glob("plots*"))) == 6
    assert "<svg" in Path("plots-2.svg").read_text()
    assert Path("plots.pdf").read_bytes().startswith(b"%PDF")
    assert ".svg, .pdf or .png" in refusal("compare", "runs", "--figure", "plots.doc")


def test_compare__takes_labels_and_shipped_agents_and_writes_its_table():
    run = ROOT / "tests/released/d90e66a/training/finished"
    shutil.copytree(run, "unexported")
    Run("unexported").update(result=None)
    data = yatzy_json("compare", f"mine={run}", "ppo", "optimal", "--csv", "table.csv")
    groups = {group["name"]: group for group in data["groups"]}
    assert groups["ppo"]["mean"] == load("ppo").strength["adjusted_mean"]
    assert groups["optimal"]["mean"] == pytest.approx(groups["mine"]["optimum"])
    lines = list(csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines()))
    assert [(line["config"], line["last_points"]) for line in lines] == [
        ("optimal", "0"),
        ("ppo", "0"),
        ("mine", "0"),
    ]
    figure = compare({"mine": run, "ppo": "ppo", "optimal": "optimal"}).plot()
    assert {each.get_label().strip() for each in figure.axes[0].lines} == {
        "the optimum",
        "optimal",
        "ppo",
        "mine, one seed: no finding",
    }
    assert "A last point is only" in yatzy("compare", "unexported").stdout
    assert "one label" in refusal("compare", f"a={run}", "b=unexported")
