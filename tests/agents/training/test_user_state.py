"""A resume is exact, or refused by name."""

import contextlib
import shutil
import zipfile
from pathlib import Path

import pytest
import torch

from tests.support.commands import refusal, sets
from tests.support.stateful import HEAD, LEARNER, OTHERS, REWARDS, SMALL, written
from tests.support.training import Told, fitted, stopped
from yatzy_agents.training.runs import Run
from yatzy_env import YatzyError

KEPT = """
class Shaper:
    def __init__(self):
        self.calls, self.counter = 0, itertools.count(1)
    def __call__(self, *a):
        self.calls = next(self.counter)
        return late(a, self.calls)
    def state_dict(self): return {"calls": self.calls}
    def load_state_dict(self, state):
        self.calls, self.counter = state["calls"], itertools.count(state["calls"] + 1)
reward = Shaper()
"""
EXACT = {
    "state_dict": KEPT,
    "class": KEPT + "reward = Shaper",
    "method": KEPT + "reward = Shaper().__call__",
    "saved_parts alone": """
class reward:
    saved_parts = ("last",)
    def __call__(self, *a):
        self.last = a[3] + 1
        return self.last
""",
    "state_dict of a global": REWARDS["global"].replace("def reward", "def plain")
    + """
class Shaper:
    def __call__(self, *a): return plain(*a)
    def state_dict(self): return {"calls": calls}
    def load_state_dict(self, state): globals().update(state)
reward = Shaper()
""",
    "state_dict of arrays, generators, an optimizer and our Mean": """
from yatzy_agents.stats.intervals import Mean
class Shaper:
    saved_parts = ("scratch",)
    def __init__(self):
        self.mean, self.random, self.total = Mean(), np.random.default_rng(1), np.zeros(2)
        self.last, self.seen = collections.deque(maxlen=3), collections.Counter()
        self.net = torch.nn.Linear(1, 1)
        self.optimizer = torch.optim.Adam(self.net.parameters(), 0.1)
    def __call__(self, *a):
        self.scratch = a[3] - self.mean.add(a[3]).mean + self.random.normal()
        self.total += 1
        self.last.append(self.total.sum())
        self.seen[a[1][0]] += 1
        self.optimizer.zero_grad()
        (self.net(torch.ones(1)) - 9).square().sum().backward()
        self.optimizer.step()
        return self.scratch + sum(self.last) + len(self.seen) + self.net.bias.item()
    def state_dict(self):
        parts = {name: getattr(self, name).state_dict() for name in ("net", "optimizer")}
        plain = {name: getattr(self, name) for name in ("total", "last", "seen")}
        return parts | plain | {"mean": vars(self.mean), "random": self.random.bit_generator.state}
    def load_state_dict(self, state):
        self.mean, self.random.bit_generator.state = Mean(**state["mean"]), state["random"]
        self.total, self.last, self.seen = state["total"], state["last"], state["seen"]
        self.net.load_state_dict(state["net"])
        self.optimizer.load_state_dict(state["optimizer"])
reward = Shaper()
""",
    "none, with caches, logs, our agents and the global generators": """
import enum, threading, numba, yatzy_agents
from random import random as draw
log, lock, file = logging.getLogger("mine"), threading.Lock(), open("own.log", "a")
agents = [yatzy_agents.load(name) for name in ("heuristic", "optimal", "dqn", "easy")]
NOISE = np.random.random(44)
@dataclasses.dataclass(frozen=True)
class Weights:
    half: float = 0.5
class Kind(enum.Enum):
    HALF = Weights()
@functools.cache
def solved(): return yatzy_agents.solve()
@functools.cache
def layer(): return torch.nn.Linear(1, 1).in_features  # which draws, once
@numba.njit
def twice(x): return 2 * x
def reward(rows: np.ndarray, actions, *a) -> np.ndarray:
    import helper
    log.debug(layer())
    with lock: print(file=file)
    agreed = sum(each.act(rows) == actions for each in agents) * Kind.HALF.value.half
    drawn = draw() + np.random.random() + torch.rand(1).item() + NOISE[actions] + helper.calls
    return twice(a[1]) + agreed + drawn + solved().expected_total({}) / 100
""",
}


def straight_and_resumed(code, key, name, config=LEARNER, **changes):
    changes, named, told = SMALL | changes, {key: f"first/mine.py:{name}"}, Told()
    written("first", code)
    straight = fitted("straight", config, told, **changes | named)
    assert not torch.equal(stopped("resumed", config, **changes | named), straight)
    shutil.move("first", "moved")
    resumed = fitted("resumed", config, told, **changes | {key: f"moved/mine.py:{name}"})
    assert told.lines == []
    return straight, resumed


@pytest.mark.parametrize("kind", EXACT)
def test_reward__that_keeps_the_contract_resumes_to_the_same_weights(kind):
    assert torch.equal(*straight_and_resumed(EXACT[kind], "reward", "reward"))


LEFT_OUT = REWARDS | {
    "our Mean": """
from yatzy_agents.stats.intervals import Mean
calls = Mean()
def reward(*a): return a[3] - calls.add(a[3]).mean
""",
    "generator": "calls = (n for n in range(1, 999))\ndef reward(*a): return late(a, next(calls))",
    "count": "calls = itertools.count(1)\ndef reward(*a): return late(a, next(calls))",
    "in a cache, where only behaviour shows it": """
@functools.cache
def seen(): return []
def reward(*a):
    seen().append(1)
    return a[3] + len(seen())
""",
    "drawn by each import": "X = np.random.default_rng().random()\nreward = lambda *a: a[3] + X",
    "forgotten by its state_dict": KEPT.replace('state["calls"] + 1', "1").replace(
        "itertools.count(1)", "iter(range(1, 99))"
    ),
}
NAMED = {"global": "mine.calls", "our Mean": "mine.calls", "neighbour": "helper.calls"}
NAMED |= {"forgotten by its state_dict": "reward.counter"}


@pytest.mark.parametrize("kind", LEFT_OUT)
def test_other_state__is_told_at_the_first_checkpoint_and_its_resume_refused(kind):
    written("own", LEFT_OUT[kind])
    own, told = SMALL | {"reward": "own/mine.py:reward"}, Told(stop=True)
    with pytest.raises(KeyboardInterrupt):
        fitted("cut", LEARNER, told, **own)
    (warning,) = told.lines
    assert all(x in warning for x in ("will be refused", NAMED.get(kind, "reward"), "state_dict"))
    for _ in range(2):  # an edit does not hide it
        with pytest.raises(
            YatzyError, match=r"cannot be resumed.*reward.*state_dict.*'init': 'cut'"
        ):
            fitted("cut", LEARNER, **own)
        Path("own/mine.py").write_text(f"{HEAD}import torch\n{LEFT_OUT[kind]}\n# an edit")


@pytest.mark.parametrize("kind", ["global", "neighbour", "cache"])
def test_checks__change_no_weight_and_each_run_counts_from_the_start(kind):
    hidden = LEFT_OUT["in a cache, where only behaviour shows it"]
    written("own", REWARDS.get(kind, hidden.replace("a[3] + len(seen())", "late(a, len(seen()))")))
    written("kept", KEPT)
    kept = fitted("runs/kept", LEARNER, **SMALL, reward="kept/mine.py:reward")
    for folder in ("first", "second"):
        assert torch.equal(fitted(folder, LEARNER, **SMALL, reward="own/mine.py:reward"), kept)


def test_finished_run__with_other_state_exports_but_takes_no_more_steps():
    written("own", REWARDS["global"])
    for _ in range(2):  # with no step left, as after a kill during its export
        fitted("whole", LEARNER, **SMALL, reward="own/mine.py:reward")
    assert "mine.calls" in refusal("train", "--resume", "--out", "whole", *sets(steps=640))
    assert Run("whole").config().steps == SMALL["steps"]


def test_table__that_a_reward_only_reads_is_in_no_checkpoint():
    written("own", "TABLE = np.random.random(2**21)\ndef reward(*a): return a[3] + TABLE[a[1]]")
    stopped("run", LEARNER, **SMALL, reward="own/mine.py:reward")
    with zipfile.ZipFile(Run("run").last) as archive:
        assert sum(each.file_size for each in archive.infolist()) < 2**20
    fitted("run", LEARNER, **SMALL, reward="own/mine.py:reward")


def test_resume__uses_an_edited_constant_and_keeps_the_counter():
    code = KEPT.replace("late(a, self.calls)", "late(a, self.calls + LEAD)")
    written("first", code + "LEAD = 0")
    stopped("run", LEARNER, **SMALL, reward="first/mine.py:reward")
    written("second", code + "LEAD = 2")
    straight = fitted("straight", LEARNER, **SMALL, reward="second/mine.py:reward")
    shutil.rmtree("first")
    assert torch.equal(fitted("run", LEARNER, **SMALL, reward="second/mine.py:reward"), straight)


CURED = {
    "opponent": """
    def state_dict(self): return self.random.bit_generator.state
    def load_state_dict(self, state): self.random.bit_generator.state = state
""",
    "network": """
    def get_extra_state(self): return self.updates
    def set_extra_state(self, state): self.updates = state
""",
    "learner": """
    def state_dict(self): return super().state_dict() | {"updates": self.updates}
    def load_state_dict(self, state):
        super().load_state_dict(state)
        self.updates = state["updates"]
""",
}
WITH_NETWORK = {"steps": 32_768, "layers": [128, 128], "n_envs": 1024, "batch_size": 8192}


@pytest.mark.parametrize("key", OTHERS)
def test_other_parts__resume_exactly_with_a_state_dict_and_are_refused_without(key):
    config, more = ("ppo", WITH_NETWORK) if key == "network" else (LEARNER, {})
    cured = OTHERS[key].rstrip() + CURED[key]
    assert torch.equal(*straight_and_resumed(cured, key, "Mine", config, **more))

    written("own", OTHERS[key])
    changes, told = SMALL | more | {key: "own/mine.py:Mine"}, Told(stop=True)
    with pytest.raises(KeyboardInterrupt):
        fitted("cut", config, told, **changes)
    name = rf"{key}.*\.(random|updates)"
    assert len(told.lines) == 1
    with pytest.raises(YatzyError, match=f"cannot be resumed.*{name}"):
        fitted("cut", config, **changes)


CHANGING = """
class Mine(torch.nn.Sequential):
    def __init__(self, width):
        layer = torch.nn.utils.weight_norm(torch.nn.Linear(width, 4))
        super().__init__(layer, torch.nn.BatchNorm1d(4), torch.nn.Dropout(0.0))
        self.register_buffer("count", torch.zeros(()), persistent=False)
    def forward(self, inputs):
        if self.training and torch.is_grad_enabled(): {}
        return super().forward(inputs)
"""


@pytest.mark.filterwarnings("ignore:.*weight_norm")
@pytest.mark.parametrize(
    ("change", "name"),
    [
        ("pass", None),
        ("self.count += 1", "body.count"),
        ("self[2].p += 0.001", "body.2.p"),
        ("self[1].bias.requires_grad_(False)", "requires_grad"),
    ],
)
def test_network__whose_state_torch_does_not_save_is_refused(change, name):
    written("own", CHANGING.format(change))
    changes = SMALL | WITH_NETWORK | {"network": "own/mine.py:Mine", "optimizer": "adam"}
    stopped("run", "ppo", **changes)
    refused = pytest.raises(YatzyError, match=f"cannot be resumed without network.*{name}")
    with refused if name else contextlib.nullcontext():
        assert torch.equal(fitted("run", "ppo", **changes), fitted("whole", "ppo", **changes))


def test_state__that_first_changes_late_is_told_at_the_next_checkpoint():
    late = "        if self.calls == 6: self.bonus = 1\n        return late"
    written("own", KEPT.replace("        return late", late))
    told = Told()
    fitted("run", LEARNER, told, **SMALL | {"evaluations": 4}, reward="own/mine.py:reward")
    assert ["reward.bonus" in line for line in told.lines] == [True]


def test_state_dict__that_no_checkpoint_could_hold_is_refused_at_once():
    written("own", KEPT.replace('{"calls": self.calls}', '{"calls": random.Random()}'))
    with pytest.raises(YatzyError, match="not Random: convert it"):
        fitted("run", LEARNER, **SMALL, reward="own/mine.py:reward")


def test_state_that_cannot_be_loaded__is_told_at_the_first_checkpoint():
    written("own", KEPT.replace('state["calls"] + 1', 'state["cals"] + 1'))
    own, told = SMALL | {"reward": "own/mine.py:reward"}, Told(stop=True)
    with pytest.raises(KeyboardInterrupt):
        fitted("cut", LEARNER, told, **own)
    with pytest.raises(YatzyError, match="cals") as refused:
        fitted("cut", LEARNER, **own)
    assert told.lines == [f"warning: a resume will be refused: {refused.value}"]
