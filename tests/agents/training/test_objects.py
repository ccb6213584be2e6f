"""The code that runs is the code that is there, as a file, a class or an object."""

import functools
import importlib
import json
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.support.commands import ROOT, refusal, run
from tests.support.stateful import SMALL
from tests.support.training import SMALL_GAME, Told, fitted, stopped, weights
from yatzy_agents import compare, duel, evaluate, export, load, tournament, train
from yatzy_agents.bots.user_code import find
from yatzy_agents.cluster.sweeps import sweep
from yatzy_agents.training.config import load_config
from yatzy_agents.training.runs import Run
from yatzy_env import YatzyError, action_masks

QUICK = SMALL | {"learner": f"{ROOT}/examples/my_learner.py:QLearner"}
TINY_PPO = {"learner": "ppo", "steps": 1, "n_envs": 16, "rules": SMALL_GAME}
TINY_PPO |= {"eval_games": 10, "final_games": 10}


class Drawing:
    def __init__(self, seed=0, rules=None):
        self.random, self.rules = np.random.default_rng(seed), rules

    def act(self, rows):
        masks = action_masks(rows, self.rules)
        return (masks * (1 + self.random.random(masks.shape))).argmax(1)

    def state_dict(self):
        return self.random.bit_generator.state

    def load_state_dict(self, state):
        self.random.bit_generator.state = state


class Net(torch.nn.Linear):
    def __init__(self, width):
        super().__init__(width, 4)


def scaled(factor, rows, actions, next_rows, rewards, done):
    return factor * rewards


def names(folder="runs"):
    return sorted((group["name"], group["seeds"]) for group in compare(folder)["groups"])


FILES = {
    "the file": ("mine.py:f", "mine.py", "def f(*a): return {}a[3]"),
    "the module": ("mine:f", "mine.py", "def f(*a): return {}a[3]"),
    "a helper": ("top.py:f", "helper.py", "SIGN = {}1"),
    "a helper that the caller imported": ("top.py:f", "helper.py", "SIGN = {}1"),
    "a helper that a call imports": ("late.py:f", "helper.py", "SIGN = {}1"),
    "a package elsewhere": ("own/far.py:f", "lib/signs/one.py", "SIGN = {}1"),
}


@pytest.mark.parametrize("kind", FILES)
def test_edit__between_two_runs_of_a_process_is_used_and_compared_apart(kind, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path, str(Path.cwd()), str(Path("lib").absolute())])
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    for folder in ("own", "lib/signs"):
        Path(folder).mkdir(parents=True)
    Path("top.py").write_text("import helper\ndef f(*a): return helper.SIGN * a[3]")
    Path("late.py").write_text("def f(*a):\n    import helper\n    return helper.SIGN * a[3]")
    Path("own/far.py").write_text("from signs.one import SIGN\ndef f(*a): return SIGN * a[3]")
    name, file, text = FILES[kind]
    for seed, sign in enumerate("++-"):  # within one second, and of one size
        Path(file).write_text(text.format(sign))
        own = importlib.import_module("helper") if "caller" in kind else None
        got = fitted(f"runs/{seed}", QUICK, reward=name, seed=seed)
        assert sys.modules.get("helper") is own
    sys.modules.pop("helper", None)
    assert torch.equal(got, fitted("negated", QUICK, reward=functools.partial(scaled, -1), seed=2))
    assert sorted(seeds for _, seeds in names()) == [[0, 1], [2]]


SCRIPT = """
import sys
import yatzy_agents
from tests.agents.training.test_objects import QUICK
from tests.support.training import fitted

class MyBot:
    def act(self, rows): return yatzy_agents.load("greedy").act(rows)

class Shaper:
    kinds = {"sixes", "chance", "yatzy"}
    def __call__(self, *a): return a[3] * len(self.kinds)

first = int(sys.argv[1])
exec(open(QUICK["learner"].removesuffix(":QLearner")).read())
fitted(f"runs/learner-{first}", QUICK, learner=QLearner, seed=first)
def f(*a): return a[3]
fitted(f"runs/plain-{first}", QUICK, reward="__main__:f", seed=first)
def f(*a): return -a[3]
fitted(f"runs/negated-{first}", QUICK, reward="__main__:f", seed=first + 1)
fitted(f"runs/bot-{first}", QUICK, reward=Shaper(), opponent="__main__:MyBot", seed=first)
"""


def test_code_in_main__is_one_config_in_every_process_until_it_is_redefined(monkeypatch):
    Path("script.py").write_text(SCRIPT)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for first in (0, 10):
        run(sys.executable, "script.py", first)
    assert sorted(seeds for _, seeds in names()) == [[0, 10], [0, 10], [0, 10], [1, 11]]


def test_objects__that_differ_only_in_a_value_are_different_configs():
    for seed, factor in enumerate((1, 1, 2)):
        fitted(f"runs/{seed}", QUICK, reward=functools.partial(scaled, factor), seed=seed)
    assert sorted(seeds for _, seeds in names()) == [[0, 1], [2]]


def test_object__with_state_is_one_config_in_all_its_runs():
    class Annealed:
        calls, saved_parts = 0, ("last",)

        def __call__(self, *arguments):
            self.calls, self.last = self.calls + 1, arguments
            return arguments[3] / self.calls

        def state_dict(self):
            return {"calls": self.calls}

        def load_state_dict(self, state):
            self.calls = state["calls"]

    reward, told = Annealed(), Told()
    stopped("runs/0", QUICK, reward=reward)
    for seed in (0, 1):
        got = fitted(f"runs/{seed}", QUICK, told, reward=reward, seed=seed)
    assert (told.lines, [seeds for _, seeds in names()]) == ([], [[0, 1]])
    assert torch.equal(got, fitted("new", QUICK, reward=Annealed(), seed=1))


def test_train__takes_objects_and_resumes_only_with_them():
    bot, shaped = Drawing(rules=SMALL_GAME), functools.partial(scaled, 2)
    config = TINY_PPO | {"network": Net, "reward": shaped, "opponent": [bot, Drawing, "self"]}
    config |= {"steps": 32_768, "n_envs": 1024, "evaluations": 2}
    before, told = bot.state_dict(), Told()
    straight = fitted("straight", config, told)
    assert (told.lines, bot.state_dict()) == ([], before)
    assert torch.equal(fitted("once", config, evaluations=1), straight)
    stopped("run", config)
    assert "give it again in Python" in refusal("train", "--resume", "--out", "run")
    result = train(config, "run", resume=True)
    assert torch.equal(weights(Run("run")), straight)
    stored = json.loads(load(result["robot"]).metadata["config"])
    assert (stored["network"], stored["opponent"]) == (
        "<Net>",
        ["<Drawing>", "<Drawing 2>", "self"],
    )


def test_learner_and_network__may_be_a_class_or_a_module():
    learner = find(QUICK["learner"], "learner")
    assert torch.equal(fitted("named", QUICK), fitted("class", QUICK, learner=learner))
    with pytest.raises(YatzyError, match="give the class QLearner"):
        train({"learner": learner(load_config(QUICK))})

    with pytest.raises(YatzyError, match=r"must take float32 \[n, (\d+)\]") as error:
        fitted("wrong", TINY_PPO, network=Net(3))
    module = Net(int(str(error.value).split("[n, ")[1].split("]")[0]))
    before = module.weight.clone()
    fitted("module", TINY_PPO, network=module)
    assert torch.equal(module.weight, before)


def test_learner__in_the_changes_needs_no_config():
    train(None, "run", TINY_PPO)
    assert Run("run").config() == load_config("ppo", TINY_PPO)


def test_workers__train_objects_that_they_cannot_import():
    @functools.cache
    def factor():
        return 2

    def doubled(*arguments):
        return scaled(factor(), *arguments)

    grid = {"seeds": [0, 1], "grid": {"reward": [doubled, lambda *a: a[3], lambda *a: -a[3]]}}
    config = QUICK | {"sweep": grid}
    apart, alone = (sweep(config, f"on-{n}", workers=n, export=False) for n in (2, 1))
    assert apart["trials"] == alone["trials"]
    assert len({str(trial["scores"]) for trial in alone["trials"]}) > 1
    assert sweep(config, "on-1", resume=True, export=False)["trials"] == alone["trials"]


def test_measures__take_an_object_a_class_or_a_name_alike():
    Path("bot.py").write_text(BOT)
    named = evaluate("bot.py", 200, 3).to_dict()
    assert evaluate(find("bot.py:Bot", ""), 200, 3).to_dict() | {"agent": "bot.py"} == named
    assert duel(Drawing, "greedy", 4).agents == ["Drawing", "greedy"]
    assert isinstance(load(Drawing), Drawing)
    bot = Drawing()
    assert load(bot) is bot
    result = tournament({"mine": bot, "class": Drawing, "theirs": "heuristic"}, 4)
    assert (result.agents, result.ratings()[0]["agent"]) == (["mine", "class", "theirs"], "theirs")
    groups = compare([Drawing, "bot.py", load("greedy")])["groups"]
    assert {group["name"]: group["mean"] < 60 for group in groups} == {
        "Drawing": True,
        "bot.py": True,
        "Greedy": False,
    }
    assert export(lambda: load("dqn"), "robot.onnx", 10)["robot"] == "robot.onnx"


BOT = """
import functools
import numpy as np
from yatzy_env import action_masks

@functools.cache
def one(): return 1

class Bot:
    def __init__(self, seed): self.random = np.random.default_rng(seed)
    def act(self, rows):
        return (action_masks(rows) * (one() + self.random.random((len(rows), 44)))).argmax(1)
"""


def test_loaded_bot__goes_to_workers_and_leaves_the_callers_modules_alone():
    Path("bot.py").write_text(BOT)
    before = set(sys.meta_path), list(sys.path)
    apart = evaluate("bot.py", 300, 3, isolate=False, workers=2).to_dict()
    assert apart == evaluate("bot.py", 300, 3).to_dict()
    assert ((set(sys.meta_path), sys.path), "bot" in sys.modules) == (before, False)
