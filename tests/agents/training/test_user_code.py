"""A user's own network, reward and learner."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import ROOT, refusal, yatzy
from tests.support.samples import sample_rows
from tests.support.training import SMALL_GAME, Told, ToldUntilExport, built, fitted, stopped
from yatzy_agents import compare, load, train
from yatzy_agents.learners.finding import LEARNERS, learner_class
from yatzy_agents.training.exporting import best_of_run
from yatzy_agents.training.runs import Run
from yatzy_env import Position, observations

SHORT = {"evaluations": 2, "eval_games": 10, "final_games": 10}


@pytest.mark.full
@pytest.mark.parametrize(
    ("key", "steps"), [("network", 32_768), ("reward", 32_768), ("learner", 2048)]
)
def test_example__resumes_to_the_same_weights_with_no_warning(key, steps):
    config, changes, told = ROOT / f"examples/my_{key}.yaml", SHORT | {"steps": steps}, Told()
    assert len(config.with_suffix(".py").read_text().splitlines()) <= 35
    stopped("resumed", config, **changes)
    assert torch.equal(
        fitted("resumed", config, **changes), fitted("whole", config, told, **changes)
    )
    assert told.lines == []
    board = EventAccumulator("whole/tensorboard").Reload()
    assert {"train/loss", "eval/score"} < set(board.Tags()["scalars"])


COUNTED = """
from torch import nn
from yatzy_agents.learners.ppo import PPOLearner

def network(width): return nn.Sequential(nn.Linear(width, 8), nn.LayerNorm(8))

class Counted(PPOLearner):
    def build(self):
        print(file=open("builds", "a"), flush=True)
        super().build()
"""


def test_users_learner__is_built_once_and_its_robot_plays_without_its_code():
    Path("mine.py").write_text(COUNTED)
    own = {"learner": "mine.py:Counted", "network": "mine.py:network", "rules": SMALL_GAME}
    train("ppo", "runs/mine", SHORT | own | {"steps": 1})
    assert Path("builds").read_text() == "\n"
    rows = sample_rows(2, rules=SMALL_GAME)
    moves = best_of_run(Run("runs/mine")).agent.act(rows)
    Path("mine.py").unlink()
    robot = load("runs/mine")
    assert (robot.act(rows) == moves).mean() > 0.99
    assert json.loads(robot.metadata["config"])["network"] == "mine.py:network"
    assert compare("runs")["groups"][0]["name"] == "mine (network=mine.py:network)"


@pytest.mark.parametrize("name", LEARNERS)
def test_copy_of_a_built_in_learner__resumes_with_no_warning(name):
    ours, told = learner_class(name), Told()
    shutil.copy(sys.modules[ours.__module__].__file__, "copy.py")
    learner = f"copy.py:{ours.__name__}"
    halfway = stopped("run", name, learner=learner)
    assert not torch.equal(fitted("run", name, told, learner=learner), halfway)
    assert told.lines == []


SPY = """
from torch import nn
seen, calls = [], []

class Spy(nn.Sequential):
    def __init__(self, width):
        super().__init__(nn.Linear(width, 7), nn.BatchNorm1d(7), nn.Dropout(0.3))

    def forward(self, inputs):
        seen[:] = [inputs]
        return super().forward(inputs)

def reward(*arguments):
    calls.append(arguments)
    return arguments[3] * 0 + 5
"""


@pytest.mark.parametrize("duel", [False, True])
@pytest.mark.parametrize("inputs", ["features", "position"])
def test_network__reads_the_inputs_that_it_asks_for(inputs, duel):
    Path("spy.py").write_text(SPY)
    changes = {"network": "spy.py:Spy", "inputs": inputs, "opponent": "greedy" if duel else None}
    learner, rows = built("dqn", **changes, buffer_size=8), sample_rows(2)[:200]
    learner.policy.act(rows)
    solo = np.where(np.arange(34) >= 20, -1, rows)
    expected = observations(rows, 1 + duel) if inputs == "features" else rows if duel else solo
    np.testing.assert_allclose(
        learner.config.network.imports.modules["spy"].seen[0], expected, atol=1e-6
    )


def test_network__with_dropout_learns_the_same_however_often_it_is_measured():
    Path("spy.py").write_text(SPY)
    own = {"network": "spy.py:Spy", "layers": [128, 128]}
    assert torch.equal(fitted("often", "ppo", **own), fitted("once", "ppo", **own, evaluations=1))


@pytest.mark.parametrize("opponent", [None, "greedy"])
def test_reward__sees_each_move_before_any_autoreset_and_is_what_is_learned(opponent):
    Path("spy.py").write_text(SPY)
    changes = {"reward": "spy.py:reward", "opponent": opponent, "n_envs": 4, "reward_scale": 2}
    learner = built("dqn", **changes, buffer_size=8)
    for _ in range(14):
        given, _ = learner.play(load("greedy").act(learner.rows().numpy()))
        assert given.tolist() == [5 if opponent else 10] * 4
    calls = learner.config.reward.imports.modules["spy"].calls
    assert [done.all() for *_, done in calls] == [False] * 12 + [True, False]
    for rows, actions, next_rows, rewards, done in calls:
        assert ((next_rows[:, 6:19] >= 0).sum(1) == (rows[:, 6:19] >= 0).sum(1) + 1).all()
        for row, action, reward in zip(rows, actions, rewards, strict=True):
            position = Position.from_row(row)
            gain = position.gains()[position.move(action).score]
            assert reward == gain if not opponent else abs(reward) <= done.all()


BAD = """
import numpy as np, torch
from yatzy_agents import from_torch
from yatzy_agents.learners.episodes import EpisodeLearner

def flat(width): return torch.nn.Flatten(0)
def narrow(width): return torch.nn.Linear(3, 4)
def no_width(): return torch.nn.Linear(3, 4)
def short(rows, actions, next_rows, rewards, done): return rewards[1:]
def infinite(rows, actions, next_rows, rewards, done): return rewards + np.inf
def raising(rows, actions, next_rows, rewards, done): return {}["oops"]

class Branching(torch.nn.Linear):
    def __init__(self, width): super().__init__(width, 4)
    def forward(self, x): return super().forward(x if x.sum() > 0 else -x)

class Idle(EpisodeLearner):
    @staticmethod
    def make_policy(config): return from_torch(torch.nn.Linear(72, 44))
    def advance(self): return {}

class Bare(Idle):
    @staticmethod
    def make_policy(config): return torch.nn.Linear(72, 44)

class Copied(Idle):
    def build(self):
        self.network = torch.nn.Linear(72, 44)
        self.policy = from_torch(self.network)
        self.optimizer = torch.optim.Adam(self.network.parameters())

class Unsaved(Idle):
    def build(self):
        super().build()
        self.optimizer.add_param_group({"params": torch.nn.Linear(1, 1).parameters()})

class Listed(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layers = [torch.nn.Linear(width, 4)]
    def forward(self, x): return self.layers[0](x)

class Sized(Branching):
    def forward(self, x): return torch.nn.Linear.forward(self, x.view(len(x), -1))

class Hoarding(Idle):
    def state_dict(self): return super().state_dict() | {"more": np.random.default_rng()}
"""


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"network": "missing.py:Net"}, "no such file"),
        ({"network": "bad.py"}, "must be FILE.py:Name"),
        ({"network": "bad.py:flta"}, "did you mean 'flat'"),
        ({"network": "bad.py:flat"}, "for n = 3 gives [123]"),
        ({"network": "bad.py:narrow"}, "must take float32 [n, 41]"),
        ({"network": "bad.py:no_width"}, "callable as no_width(41)"),
        ({"network": "bad.py:flat", "layers": [8]}, "leave `layers` out"),
        ({"network": "bad.py:Branching"}, "cannot export this network"),
        ({"network": "bad.py:Sized"}, "x.shape[0] in place of len(x)"),
        ({"network": "bad.py:Listed"}, "the layers in Listed.layers"),
        ({"learner": "bad.py:Copied"}, "would never change its policy"),
        ({"learner": "bad.py:Unsaved"}, "that no checkpoint would hold"),
        ({"reward": "bad.py:flat"}, "must be a function of (rows,"),
        ({"reward": "bad.py:short"}, "of shape [8], one a game, not float64 [7]"),
        ({"reward": "bad.py:infinite"}, "not NaN or infinity"),
        ({"reward": "bad.py:raising"}, "KeyError: 'oops', at line 11 of bad.py"),
        ({"learner": "value", "reward": "bad.py:short"}, "value takes no 'reward'"),
        ({"learner": "win", "network": "bad.py:flat"}, "win takes no 'network'"),
        ({"learner": "bad.py:flat"}, "must be a subclass of"),
        ({"learner": "bad.py:EpisodeLearner"}, "lacks the method make_policy"),
        ({"learner": "bad.py:Idle"}, "must add to self.steps"),
        ({"learner": "bad.py:Idle", "rules": "no-bonus"}, "ignores `rules`"),
        ({"learner": "bad.py:Idle", "noise": 1}, "unknown config key 'noise'"),
        ({"learner": "bad.py:Bare"}, "must set `policy` to a Policy"),
        ({"learner": "bad.py:Hoarding"}, "not Generator: convert it"),
        ({"learner": f"{ROOT}/examples/my_learner.py:QLearner", "steps": 0}, "for 'steps'"),
    ],
)
def test_train__refuses_what_does_not_fit_in_one_line(changes, words):
    Path("bad.py").write_text(BAD)
    small = {"steps": 64, "n_envs": 8, "learning_rate": 1e-3, "eval_games": 10, "final_games": 10}
    Path("mine.yaml").write_text(json.dumps(small | changes))
    done = yatzy("train", "mine.yaml")
    assert done.returncode == 1
    assert words in done.stderr.splitlines()[-1]
    assert not Path("runs").exists()


def test_resume__follows_moved_code_and_tells_of_an_edit_which_compare_keeps_apart():
    Path("here").mkdir()
    for kind in ("py", "yaml"):
        shutil.copy(ROOT / f"examples/my_learner.{kind}", "here")
    small = {"steps": 2048, "evaluations": 2, "eval_games": 10, "final_games": 10}
    fitted("runs/whole", "here/my_learner.yaml", **small, seed=1)
    stopped("runs/cut", "here/my_learner.yaml", **small)
    shutil.copytree("here", "there")
    moved = "there/my_learner.py:QLearner"
    resume = ("train", "--resume", "--out", "runs/cut", f"--set=learner={moved}")
    assert "another 'learner'" in refusal(*resume)
    shutil.rmtree("here")
    assert "--set learner=FOLDER/my_learner.py:QLearner" in refusal(*resume[:-1])
    with Path("there/my_learner.py").open("a") as file:
        file.write("# an edit\n")
    with pytest.raises(KeyboardInterrupt):
        train(
            None, "runs/cut", {"learner": moved}, resume=True, listener=(told := ToldUntilExport())
        )
    assert "its learner was edited" in told.lines[2]
    assert ["code=" in group["name"] for group in compare("runs")["groups"]] == [True, True]
