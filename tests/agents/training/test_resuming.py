"""What a run does with edits, damage, and the process around it."""

import json
import random
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.support.commands import YATZY, refusal, sets, yatzy, yatzy_json
from yatzy_agents import load, train
from yatzy_agents.training import checkpoints
from yatzy_agents.training.config_files import load_config
from yatzy_agents.training.fitting import Fitting
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run

CONFIG = """extends: value
rules: {boxes: [sixes, yatzy, chance]}
steps: 640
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
    train(folder / "mine.yaml", folder / "run", {"seed": 3})
    return folder, generators() == expected


@pytest.fixture
def run(finished):
    shutil.copytree(finished[0], ".", dirs_exist_ok=True)
    return Run("run")


def test_train__leaves_the_callers_generators_alone(finished):
    assert finished[1]


@pytest.mark.parametrize("name", ["ppo", "dqn", "value"])
def test_listener__that_draws_changes_no_weight(name):
    class Drawing(Listener):
        def stepped(self, run, steps, total):
            generators()

    changes = {"steps": 20_000, "layers": [8], "evaluations": 1, "eval_games": 10, "n_envs": 512}
    states = []
    for folder, listener in (("quiet", Listener()), ("drawing", Drawing())):
        Run(folder).create(config := load_config(name, changes))
        Fitting(Run(folder), config).fit(listener)
        states.append(checkpoints.load(Run(folder).last)["learner"]["network"])
    assert all(torch.equal(states[0][key], states[1][key]) for key in states[0])


@pytest.mark.parametrize("edited", ["mine.yaml", "run/config.yaml"])
def test_resume__applies_a_safe_edit_and_refuses_another_by_name(run, edited):
    command, before = ("train", "mine.yaml", "--resume", "--out", "run"), Path(edited).read_text()
    Path(edited).write_text(before.replace("[64,", "[32,").replace("- 64", "- 32", 1))
    assert "another 'layers'" in refusal(*command)
    Path(edited).write_text(before.replace("steps: 640", "steps: 320"))
    assert "another 'steps'" in refusal(*command)
    Path(edited).write_text(before.replace("steps: 640", "steps: 1280"))
    result = yatzy_json(*command, *sets(checkpoint_seconds=1, device="auto"))
    assert [point["steps"] for point in result["training"]["curve"]] == [640, 1280]
    assert json.loads(load("run").metadata["config"])["steps"] == 1280
    assert (run.config().seed, run.config().checkpoint_seconds) == (3, 1)
    assert yatzy_json(*command) == result


def test_start__that_was_cut_short_can_be_repeated_or_resumed(run):
    for name, flags in (("again", ("mine.yaml", "--seed", 3)), ("resumed", ("--resume",))):
        Path(name).mkdir()
        shutil.copy("run/config.yaml", name)
        assert "add --resume" in refusal("train", "ppo", "--out", name)
        assert yatzy_json("train", *flags, "--out", name)["mean"] == run.read()["result"]["mean"]


def zero_a_block(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 4096] = bytes(4096)
    assert data != path.read_bytes()
    path.write_bytes(data)


def test_damaged_robot__is_refused_and_written_anew_by_a_resume(run):
    whole = run.robot.read_bytes()
    for start in range(0, len(whole) - 4096, len(whole) // 40):
        run.robot.write_bytes(damaged := whole[:start] + bytes(4096) + whole[start + 4096 :])
        assert damaged == whole or "robot.onnx is" in refusal("evaluate", "run")
    run.robot.write_bytes(whole[:5000])
    assert yatzy("train", "--resume", "--out", "run").returncode == 0
    assert load("run").strength["games"] == 10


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
    ("limit", "size", "layers", "words"),
    [
        (resource.RLIMIT_FSIZE, 20_000, [64, 64], "cannot write"),
        (resource.RLIMIT_DATA, 3 * 2**30, [8192] * 16, "out of memory"),
    ],
)
def test_full_disk_or_memory__is_told_without_a_traceback(run, limit, size, layers, words):
    done = subprocess.run(
        [*YATZY, "train", "mine.yaml", "--out", "new", *sets(layers=layers)],
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert words in done.stderr.splitlines()[-1]
