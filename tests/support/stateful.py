"""Users' code with state that is in no `state_dict`."""

from pathlib import Path

from tests.support.commands import ROOT
from tests.support.training import THREE_ROUNDS

LEARNER = ROOT / "examples/my_learner.yaml"
SMALL = {"steps": 128, "n_envs": 8, "layers": [8], "evaluations": 2, "eval_games": 10}
SMALL |= {"final_games": 10, "start_card": THREE_ROUNDS}

#: Each gives `reward` a count of its 16 calls. That shows only from the 10th, after the stop.
HEAD = """
import collections, dataclasses, functools, itertools, logging, random
import numpy as np
def late(arguments, count): return arguments[3] + 50 * max(count - 10, 0)
"""
REWARDS = {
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
}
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
""",
}


def written(folder, code):
    Path(folder).mkdir()
    Path(folder, "helper.py").write_text("calls = 0")
    Path(folder, "mine.py").write_text(HEAD + "import torch\n" * ("torch" in code) + code)
