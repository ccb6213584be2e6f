import importlib
import os
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from scipy import stats

from tests.support.bots import acting, write
from tests.support.commands import ROOT, refusal, run
from tests.support.samples import sample_rows
from yatzy_agents import evaluate, load
from yatzy_agents.players import NAMES
from yatzy_agents.players.loading import SHIPPED
from yatzy_env import Position, action_masks
from yatzy_env.cache import cache_folder


@pytest.mark.parametrize("name", NAMES)
def test_agent__is_legal_and_depends_only_on_its_seed_and_the_row(name):
    rows = np.vstack([sample_rows(1, games=2), sample_rows(2, games=2)])
    agent = load(name, seed=3)
    actions = agent.act(rows)
    assert action_masks(rows)[range(len(rows)), actions].all()
    twin = pickle.loads(pickle.dumps(agent))
    assert (twin.act(rows[::-1].astype(np.int8)) == actions[::-1]).all()
    assert [twin.act(row[None])[0] for row in rows[::5]] == actions[::5].tolist()
    assert agent.act(rows[:0]).shape == (0,)


def test_random__is_uniform_over_the_legal_moves():
    row = Position("11666").to_row()[None]
    counts = np.bincount([load("random", seed).act(row)[0] for seed in range(2400)], minlength=44)
    assert stats.chisquare(counts[action_masks(row)[0]]).pvalue > 1e-4


def test_baselines__rank_as_documented():
    random, greedy, heuristic = (evaluate(name, 2000, seed=11).adjusted.ci95 for name in NAMES[:3])
    assert random[1] < greedy[0] < greedy[1] < 220 < heuristic[0]


def test_load__prefers_a_name_to_a_folder():
    Path("ppo").mkdir()
    shutil.copy(SHIPPED / "value.onnx", "ppo/robot.onnx")
    assert load("./ppo").hash == load("value").hash != load("ppo").hash
    assert load("./ppo@easy").level == "easy"


def test_load__takes_a_users_class_function_or_object():
    shutil.copy(ROOT / "examples/my_bot.py", "a_bot.py")
    with Path("a_bot.py").open("a") as file:
        file.write("\nready = MyBot()\ndef make(seed): return ready if seed == 4 else None\n")
    row = Position("66612").to_row()[None]
    for source in ("a_bot:MyBot", "a_bot:ready", "a_bot:make", "a_bot.py:MyBot"):
        assert load(source, seed=4).act(row) == [0b11100]


def rewritten(**metadata):
    model = onnx.load(SHIPPED / "value.onnx")
    held = {entry.key: entry.value for entry in model.metadata_props if entry.key != "checksum"}
    onnx.helper.set_model_props(model, held | metadata)
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: None, "No such file"),
        (lambda: b"", "cut off"),
        (lambda: (SHIPPED / "value.onnx").read_bytes()[:50_000], "cut off"),
        (lambda: pickle.dumps([1]), "not an ONNX file"),
        (lambda: rewritten(format="other"), "no robot for these rules"),
        (lambda: rewritten(rules="15-boxes"), "no robot for these rules"),
        (lambda: rewritten(version="2"), "upgrade"),
    ],
)
def test_load__refuses_a_bad_robot_file(content, words):
    if (data := content()) is not None:
        Path("bad.onnx").write_bytes(data)
    assert words in refusal("evaluate", "bad.onnx")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("optmal", "did you mean 'optimal'"),
        ("nowhere:Bot", "No module named 'nowhere'"),
        ("json:nothing", "no attribute 'nothing'"),
        ("json:JSONDecoder", "is no agent"),
        (".", "holds no robot.onnx"),
    ],
)
def test_load__names_what_it_cannot_find(source, words):
    assert words in refusal("evaluate", source)


def test_robot__leaves_onnxruntimes_telemetry_off(tmp_path):
    """With telemetry on, onnxruntime stores a device's id and its reports in the cache folder."""
    variables = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    variables |= {"HOME": str(tmp_path), "YATZY_CACHE": str(cache_folder())}
    script = (
        "import os, yatzy_agents as y; y.load('ppo'); print(os.getenv('ORT_DISABLE_TELEMETRY'))"
    )
    assert run(sys.executable, "-c", script, env=variables).strip() == "1"
    assert not list(tmp_path.rglob("Microsoft"))


def test_loaded_bot__and_a_thread_that_imports_leave_each_other_alone():
    write(bot=acting())
    bot, rows, interval = load("bot.py"), sample_rows(1, games=1)[:1], sys.getswitchinterval()

    def import_anew():
        for _ in range(1000):
            sys.modules.pop("sched", None)
            importlib.import_module("sched")

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor() as thread:
            importing = thread.submit(import_anew)
            while not importing.done():
                assert bot.act(rows) == load("greedy").act(rows)
        assert importing.exception() is None
    finally:
        sys.setswitchinterval(interval)
