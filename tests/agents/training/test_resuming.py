"""What a run does with edits, damage, and the process around it."""

import random
import resource
import shutil
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch

from tests.support.commands import refusal, sets, yatzy, yatzy_json
from tests.support.samples import sample_rows
from tests.support.training import SMALL_GAME, ToldUntilExport, weights
from yatzy_agents import load, solve, train
from yatzy_agents.training.config import load_config
from yatzy_agents.training.runs import Run

CONFIG = """extends: value
rules: {boxes: [sixes, yatzy, chance]}
steps: 6400
layers: [64, 64]
evaluations: 2
eval_games: 10
final_games: 10
"""


def generators():
    return random.random(), np.random.random(), torch.rand(1).item()


def seed_all():
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(5)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    (folder / "mine.yaml").write_text(CONFIG)
    seed_all()
    expected = generators()
    seed_all()
    (folder / "card.json").write_text('{"yatzy": 0}')
    flags = ("--seed", 3, "--start-card", folder / "card.json")
    yatzy_json("train", folder / "mine.yaml", "--out", folder / "run", *flags)
    return folder, generators() == expected


@pytest.fixture
def run(finished):
    shutil.copytree(finished[0], ".", dirs_exist_ok=True)
    return Run("run")


def test_train__leaves_the_callers_generators_alone(finished):
    assert finished[1]


def test_result__has_the_exact_mean_from_its_start_card(run):
    result, optimum = run.read()["result"], solve(rules=SMALL_GAME).expected_total({"yatzy": 0})
    assert result["start_card"] == {"yatzy": 0}
    assert optimum - 2 < result["exact_mean"] <= optimum + 1e-6


def trained(*arguments, **options):
    with pytest.raises(KeyboardInterrupt):
        train(*arguments, **options, listener=ToldUntilExport())


@pytest.mark.parametrize("edited", ["mine.yaml", "run/config.yaml"])
def test_resume__applies_a_safe_edit_and_refuses_another_by_name(run, edited):
    command, before = ("train", "mine.yaml", "--resume", "--out", "run"), Path(edited).read_text()
    assert "'seed' 3, which you now leave out" in refusal(*command)
    assert yatzy_json("train", *command[2:]).items() >= run.read()["result"].items()
    Path(edited).write_text(before.replace("[64,", "[32,").replace("- 64", "- 32", 1))
    assert "another 'layers'" in refusal(*command)
    Path(edited).write_text(before.replace("steps: 6400", "steps: 320"))
    assert "another 'steps'" in refusal(*command)
    Path(edited).write_text(before.replace("steps: 6400", "steps: 6464"))
    trained("mine.yaml", "run", {"checkpoint_seconds": 1, "device": "auto"}, resume=True)
    assert (run.read()["curve"][-1]["steps"], run.read()["result"]) == (6464, None)
    assert (run.config().seed, run.config().checkpoint_seconds) == (3, 1)


def test_start__that_was_cut_short_can_be_repeated_or_resumed(run):
    changes = {"seed": 3, "start_card": {"yatzy": 0}}
    for name, arguments in (
        ("again", ("mine.yaml", "again", changes)),
        ("resumed", (None, "resumed")),
    ):
        Path(name).mkdir()
        shutil.copy("run/config.yaml", name)
        assert "add --resume" in refusal("train", "ppo", "--out", name)
        trained(*arguments, resume=name == "resumed")
        assert torch.equal(weights(Run(name)), weights(run))


def test_tournament__goes_on_from_its_entrants_and_exports_its_winner(run):
    """One entrant is finished already. The other spoils the weights of its `init`."""
    shared = {"rules": SMALL_GAME, "seed": 3, "start_card": {"yatzy": 0}, "final_games": 10}
    spoiled = {"extends": "mine.yaml", "init": "run", "steps": 64, "learning_rate": 10}
    entrants = {"kept": {"extends": "mine.yaml"}, "spoiled": spoiled}
    Run("cup").create(load_config("default", shared | {"games": 10, "entrants": entrants}))
    shutil.copytree("run", "cup/kept")
    result = yatzy_json("train", "--resume", "--out", "cup")
    assert {each["agent"] for each in result["tournament"]["ratings"]} == set(entrants)
    assert Run("cup/kept").read()["result"] == run.read()["result"]
    rows = sample_rows(2, games=4, rules=SMALL_GAME)
    assert (load("cup").act(rows) == load(f"cup/{result['winner']}").act(rows)).all()
    assert (load("cup/spoiled").act(rows) == load("run").act(rows)).all()
    assert "Nothing was gained" in yatzy("train", "--resume", "--out", "cup/spoiled").stdout


def zero_a_block(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 4096] = bytes(4096)
    assert data != path.read_bytes()
    path.write_bytes(data)


def test_damaged_robot__is_refused_and_exported_again_by_a_resume(run):
    whole = run.robot.read_bytes()
    for start in range(0, len(whole) - 4096, len(whole) // 12):
        run.robot.write_bytes(damaged := whole[:start] + bytes(4096) + whole[start + 4096 :])
        assert damaged == whole or "robot.onnx is" in refusal("evaluate", "run")
    run.robot.write_bytes(whole[:5000])
    trained(None, "run", resume=True)  # with a whole robot it would not come to an export


def test_checkpoint__that_is_damaged_or_misplaced_is_named(run):
    run.robot.unlink()
    best = run.best.read_bytes()
    zero_a_block(run.best)
    assert "best.pt is missing or damaged" in refusal("export", "run")
    shutil.copy(run.last, run.best)
    assert "is a copy of a last.pt" in refusal("export", "run")
    run.last.write_bytes(best)
    told = yatzy("train", "--resume", "--out", "run")
    assert (told.returncode, "is a copy of a best.pt" in told.stderr) == (1, True)


@pytest.mark.parametrize(
    ("limit", "layers", "words"),
    [
        (resource.RLIMIT_FSIZE, [64, 64], "cannot write"),
        (resource.RLIMIT_DATA, [8192] * 16, "out of memory"),
    ],
)
def test_full_disk_or_memory__is_told_in_one_line(run, limit, layers, words):
    """The limit is this process's own, for the length of one command."""
    size = 20_000 if limit == resource.RLIMIT_FSIZE else psutil.Process().memory_info().data + 2**27
    before = resource.getrlimit(limit)
    resource.setrlimit(limit, (size, before[1]))
    try:
        done = yatzy("train", "mine.yaml", "--out", "new", *sets(layers=layers))
    finally:
        resource.setrlimit(limit, before)
    assert (done.returncode, words in done.stderr.splitlines()[-1]) == (1, True)
