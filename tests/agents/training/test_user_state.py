"""State in a user's code is saved, or its resume is refused."""

import shutil
from pathlib import Path

import pytest
import torch

from tests.support.commands import ROOT, refusal, sets
from tests.support.training import THREE_ROUNDS, Told, fitted, stopped
from yatzy_agents.bots.user_code import find
from yatzy_agents.training.runs import Run
from yatzy_env import YatzyError

LEARNER = ROOT / "examples/my_learner.yaml"
SMALL = {"steps": 128, "n_envs": 8, "layers": [8], "evaluations": 2, "eval_games": 10}
SMALL |= {"final_games": 10, "start_card": THREE_ROUNDS}

#: Each gives `reward` a count of its 16 calls. That shows only from the 10th, after the stop.
HEAD = """
import collections, dataclasses, functools, itertools, logging, random
import numpy as np
def late(arguments, count): return arguments[3] + 50 * max(count - 10, 0)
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
    "containers that are shared, or made on first use": """
first, second, last = None, None, collections.deque(maxlen=99)
def reward(*a):
    global first, second
    if first is None:
        first = second = collections.Counter()
    first[b"key", np.int64(1)] += 1
    last.append(np.float32(1))
    return late(a, second[b"key", 1] / 2 + sum(last) / 2)
""",
    "array that is replaced, and one that is drawn by each import": """
ZEROS, NOISE = np.zeros(1), np.random.default_rng().random(1)
state = {"count": ZEROS, "log": collections.defaultdict(list)}
def reward(*a):
    state["count"] = state["count"] + 1
    state["log"]["noise"].append(NOISE[0])
    return late(a, state["count"][0] + ZEROS[0] + len(set(state["log"]["noise"])))
""",
    "network and optimizer": """
net = torch.nn.Linear(1, 1)
optimizer = torch.optim.Adam(net.parameters(), 0.1)
def reward(*a):
    optimizer.zero_grad()
    (net(torch.ones(1)) - 9).square().sum().backward()
    optimizer.step()
    return a[3] + net.bias.item()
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
    Path(folder, "mine.py").write_text(HEAD + "import torch\n" * ("torch" in code) + code)


def straight_and_resumed(code, key, name, config=LEARNER, **changes):
    changes, named = SMALL | changes, {key: f"first/mine.py:{name}"}
    written("first", code)
    straight = fitted("straight", config, **changes | named)
    assert not torch.equal(stopped("resumed", config, **changes | named), straight)
    shutil.move("first", "moved")
    return straight, fitted("resumed", config, **changes | {key: f"moved/mine.py:{name}"})


@pytest.mark.parametrize("kind", SAVED)
def test_reward_with_state__resumes_to_the_same_weights(kind):
    assert torch.equal(*straight_and_resumed(SAVED[kind], "reward", "reward"))


def test_reward_with_state__counts_from_its_start_in_each_run_of_a_process():
    written("own", SAVED["global"])
    written("plain", "def reward(*a): return a[3]")
    changes = SMALL | {"steps": 80}  # 10 calls, unless any are left over
    plain = fitted("runs/plain", LEARNER, **changes, reward="plain/mine.py:reward")
    for folder in ("runs/first", "runs/second"):
        assert torch.equal(fitted(folder, LEARNER, **changes, reward="own/mine.py:reward"), plain)
    assert find("own/mine.py:calls", "") == 0


def test_resume__uses_an_edited_constant_and_keeps_the_counter():
    written(
        "first", SAVED["global"].replace("late(a, calls)", "late(a, calls + LEAD)") + "LEAD = 0"
    )
    stopped("run", LEARNER, **SMALL, reward="first/mine.py:reward")
    written("second", Path("first/mine.py").read_text().replace("LEAD = 0", "LEAD = 2"))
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
        return super().forward(inputs) * (2 if self.updates > 2 else 1)
""",
    "learner": (ROOT / "examples/my_learner.py").read_text()
    + """
class Mine(QLearner):
    updates = 0
    def learn_from(self, loss):
        self.updates += 1
        return super().learn_from(loss * (-1 if self.updates > 10 else 1))

class Own(QLearner):
    def build(self):
        super().build()
        self.calls, self.counter = 0, itertools.count(1)
    def learn_from(self, loss):
        self.calls = next(self.counter)
        return super().learn_from(loss * (-1 if self.calls > 10 else 1))
    def state_dict(self): return super().state_dict() | {"calls": self.calls}
    def load_state_dict(self, state):
        super().load_state_dict(state)
        self.counter = itertools.count(state["calls"] + 1)
""",
}


@pytest.mark.parametrize(("key", "name"), [*((key, "Mine") for key in OTHERS), ("learner", "Own")])
def test_other_code_with_state__resumes_to_the_same_weights(key, name):
    more = {"config": "ppo", "steps": 32_768, "layers": [128, 128]}
    more |= {"n_envs": 1024, "batch_size": 8192}
    pair = straight_and_resumed(OTHERS[key], key, name, **more if key == "network" else {})
    assert torch.equal(*pair)


UNSAVED = {
    "count": "calls = itertools.count(1)\ndef reward(*a): return late(a, next(calls))",
    "generator": "calls = (n for n in range(1, 999))\ndef reward(*a): return late(a, next(calls))",
    "new object": """
class Tally: count = 0
calls = None
def reward(*a):
    global calls
    calls = calls or Tally()
    calls.count += 1
    return late(a, calls.count)
""",
}


@pytest.mark.parametrize("kind", UNSAVED)
def test_state_that_cannot_be_saved__is_told_at_once_and_its_resume_refused(kind):
    written("own", UNSAVED[kind])
    written("counted", SAVED["global"])
    own, told = SMALL | {"reward": "own/mine.py:reward"}, Told()
    stopped("cut", LEARNER, **own)
    with pytest.raises(YatzyError, match=r"mine\.calls.*state_dict"):
        fitted("cut", LEARNER, **own)
    counted = fitted("runs/counted", LEARNER, **SMALL, reward="counted/mine.py:reward")
    assert torch.equal(fitted("whole", LEARNER, told, **own), counted)
    assert "mine.calls" in told.lines[0]
    fitted("whole", LEARNER, **own)  # with no step left, as after a kill during its export
    assert "mine.calls" in refusal("train", "--resume", "--out", "whole", *sets(steps=640))
    assert Run("whole").config().steps == SMALL["steps"]


def test_view_that_a_resume_would_part_from_its_array__is_refused():
    lazy = "    global flat\n    flat = table.ravel() if flat is None else flat\n    flat[3] +="
    code = SAVED["view of an array"].replace("= table.ravel()", "= None")
    with pytest.raises(YatzyError, match="cannot be resumed"):
        straight_and_resumed(code.replace("    flat[3] +=", lazy), "reward", "reward")


def test_learners_attribute_that_cannot_be_saved__refuses_the_resume():
    code = (
        OTHERS["learner"].replace("def state_dict", "def a").replace("def load_state_dict", "def b")
    )
    with pytest.raises(YatzyError, match=r"learner\.counter"):
        straight_and_resumed(code, "learner", "Own")


def test_learner_whose_own_state_dict_forgets_something__is_warned_of_it_by_name():
    written("own", OTHERS["learner"].replace('state["calls"] + 1', "1"))
    changes, told = SMALL | {"learner": "own/mine.py:Own"}, Told()
    stopped("run", LEARNER, **changes)
    fitted("run", LEARNER, told, **changes)
    assert "learner.counter may not be as it was" in told.lines[0]
