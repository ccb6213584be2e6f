"""State in a user's code is saved, or its resume is refused."""

import shutil
from pathlib import Path

import pytest
import torch

from tests.support.commands import ROOT, sets, yatzy
from tests.support.training import THREE_ROUNDS, StopAtEvaluation, fitted, weights
from yatzy_agents.bots.user_code import find
from yatzy_agents.training.config_files import load_config
from yatzy_agents.training.runner import check
from yatzy_agents.training.runs import Run
from yatzy_env import YatzyError

LEARNER = ROOT / "examples/my_learner.yaml"
SMALL = {"steps": 320, "n_envs": 8, "layers": [8], "evaluations": 2, "eval_games": 10}
SMALL |= {"final_games": 10, "start_card": THREE_ROUNDS}

#: Each gives `reward` a count of its 40 calls. That shows only from the 30th, after the stop.
HEAD = """
import collections, dataclasses, functools, itertools, logging, random
import numpy as np, torch
def late(arguments, count): return arguments[3] + 50 * max(count - 30, 0)
"""
SAVED = {
    "global": """
calls = 0
def reward(*a):
    global calls
    calls += 1
    return late(a, calls)
""",
    "closure": """
def make():
    calls = 0
    def reward(*a):
        nonlocal calls
        calls += 1
        return late(a, calls)
    return reward
reward = make()
""",
    "default": """
def reward(rows, actions, next_rows, rewards, done, seen=[]):
    seen.append(rows)
    return late([rewards] * 4, len(seen))
""",
    "function's attribute": """
def reward(*a):
    reward.calls = getattr(reward, "calls", 0) + 1
    return late(a, reward.calls)
""",
    "class": """
class Shaper:
    calls = 0
    def __call__(self, *a):
        Shaper.calls += 1
        return late(a, Shaper.calls)
reward = Shaper()
""",
    "slots behind a method and a partial": """
@dataclasses.dataclass(slots=True)
class Shaper:
    calls: int = 0
    def shape(self, step, *a):
        self.calls += step
        return late(a, self.calls)
reward = functools.partial(Shaper().shape, 1)
""",
    "view of an array": """
table = np.zeros((2, 2))
flat = table.ravel()
@torch.no_grad()
def reward(*a):
    flat[3] += 1
    return late(a, table[1, 1])
""",
    "shared object that is made on first use": """
class Tally:
    def __init__(self): self.seen, self.last = collections.Counter(), collections.deque(maxlen=99)
first = second = None
def reward(*a):
    global first, second
    if first is None:
        first = second = Tally()
    first.seen[b"key", np.int64(1)] += 1
    first.last.append(np.float32(1))
    return late(a, second.seen[b"key", 1] / 2 + sum(second.last) / 2)
""",
    "neighbour": """
def reward(*a):
    import helper
    helper.calls += 1
    return late(a, helper.calls)
""",
    "generators": """
ours, pythons, torchs = np.random.default_rng(1), random.Random(1), torch.Generator()
def reward(*a):
    return a[3] + ours.normal() + pythons.random() + torch.rand(1, generator=torchs).item()
""",
    "state_dict": """
class Shaper:
    calls, counter = 0, itertools.count(1)
    def __call__(self, *a):
        self.calls = next(self.own)
        return late(a, self.calls)
    def state_dict(self): return {"calls": self.calls}
    def load_state_dict(self, state):
        self.calls, self.own = state["calls"], itertools.count(state["calls"] + 1)
reward = Shaper()
reward.own = itertools.count(1)
""",
    "none, with caches and a log": """
import yatzy_agents
log, memo, solved = logging.getLogger("mine"), {}, None
@functools.cache
def half(number): return number / 2
def reward(*a):
    global solved
    solved = solved or yatzy_agents.solve()
    log.debug("called")
    return a[3] + [memo.setdefault(action, half(action)) for action in a[1].tolist()]
""",
}


def written(folder, code):
    """Each folder's files are imported anew, as they would be by another process."""
    Path(folder).mkdir()
    Path(folder, "helper.py").write_text("calls = 0")
    Path(folder, "mine.py").write_text(HEAD + code)


def straight_and_resumed(code, key, name, config=LEARNER, **changes):
    changes, named = SMALL | changes, {key: f"first/mine.py:{name}"}
    written("first", code)
    straight = fitted("straight", config, **changes | named)
    with pytest.raises(KeyboardInterrupt):
        fitted("resumed", config, StopAtEvaluation(), **changes | named)
    assert not torch.equal(weights(Run("resumed")), straight)
    shutil.move("first", "moved")
    return straight, fitted("resumed", config, **changes | {key: f"moved/mine.py:{name}"})


@pytest.mark.parametrize("kind", SAVED)
def test_reward_with_state__resumes_to_the_same_weights(kind):
    assert torch.equal(*straight_and_resumed(SAVED[kind], "reward", "reward"))


def test_reward_with_state__counts_from_its_start_in_each_run_of_a_process():
    written("own", SAVED["global"])
    written("plain", "def reward(*a): return a[3]")
    changes = SMALL | {"steps": 240}  # 30 calls, unless any are left over
    plain = fitted("runs/plain", LEARNER, **changes, reward="plain/mine.py:reward")
    for folder in ("runs/first", "runs/second"):
        assert check(load_config("ppo", changes | {"reward": "own/mine.py:reward"})) == []
        assert torch.equal(fitted(folder, LEARNER, **changes, reward="own/mine.py:reward"), plain)
    assert find("own/mine.py:calls", "") == 0


def test_resume__uses_an_edited_constant_and_keeps_the_counter():
    written(
        "first", SAVED["global"].replace("late(a, calls)", "late(a, calls + LEAD)") + "LEAD = 0"
    )
    with pytest.raises(KeyboardInterrupt):
        fitted("run", LEARNER, StopAtEvaluation(), **SMALL, reward="first/mine.py:reward")
    written("second", Path("first/mine.py").read_text().replace("LEAD = 0", "LEAD = 5"))
    straight = fitted("straight", LEARNER, **SMALL, reward="second/mine.py:reward")
    shutil.rmtree("first")
    assert torch.equal(fitted("run", LEARNER, **SMALL, reward="second/mine.py:reward"), straight)


OTHERS = {
    "opponent": """
from yatzy_env import action_masks
class Mine:
    def __init__(self): self.random = np.random.default_rng(3)
    def act(self, rows): return (action_masks(rows) * (1 + self.random.random(44))).argmax(1)
""",
    "network": """
class Mine(torch.nn.Linear):
    def __init__(self, width):
        super().__init__(width, 4)
        self.updates = 0
    def forward(self, inputs):
        self.updates += torch.is_grad_enabled()
        return super().forward(inputs) * (2 if self.updates > 20 else 1)
""",
    "learner": (ROOT / "examples/my_learner.py").read_text()
    + """
class Mine(QLearner):
    updates = 0
    def learn_from(self, loss):
        self.updates += 1
        return super().learn_from(loss * (-1 if self.updates > 30 else 1))
""",
}


@pytest.mark.parametrize("key", OTHERS)
def test_other_code_with_state__resumes_to_the_same_weights(key):
    more = {"config": "ppo", "steps": 32_768, "n_envs": 512, "layers": [128, 128]}
    pair = straight_and_resumed(OTHERS[key], key, "Mine", **more if key == "network" else {})
    assert torch.equal(*pair)


@pytest.mark.parametrize(
    ("made", "words"),
    [
        ("itertools.count(1)", "mine.calls (count)"),
        ("(number for number in range(1, 999))", "mine.calls (generator)"),
    ],
)
def test_state_that_cannot_be_saved__is_told_at_once_and_its_resume_refused(made, words):
    written("own", f"calls = {made}\ndef reward(*a): return late(a, next(calls))")
    written("counted", SAVED["global"])
    own = SMALL | {"reward": "own/mine.py:reward"}
    assert words in check(load_config("ppo", own))[0]
    counted = fitted("runs/counted", LEARNER, **SMALL, reward="counted/mine.py:reward")
    assert torch.equal(fitted("whole", LEARNER, **own), counted)
    with pytest.raises(KeyboardInterrupt):
        fitted("cut", LEARNER, StopAtEvaluation(), **own)
    with pytest.raises(YatzyError, match="state_dict") as refusal:
        fitted("cut", LEARNER, **own)
    assert words in str(refusal.value)
    longer = yatzy("train", "--resume", "--out", "whole", *sets(steps=640))
    assert (longer.returncode, words in longer.stderr) == (1, True)
    assert Run("whole").config().steps == SMALL["steps"]
