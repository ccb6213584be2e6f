"""The settings `optimizer` and `schedule`."""

from pathlib import Path

import pytest
import torch
from pytorch_optimizer import SOAP

from tests.support.commands import ROOT, refusal, sets, yatzy
from tests.support.training import BRIEF, built, fitted, stopped
from yatzy_agents.training.config import load_config

EXAMPLE = ROOT / "examples/my_learner.yaml"


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("ppo", {"optimizer": "adam"}),
        ("dqn", {"optimizer": "soap", "late_starts": 0.5, "init": "dqn", "layers": [128, 128]}),
        ("sb3-ppo", {"optimizer": "soap", "late_starts": 0.5}),
    ],
)
def test_other_optimizer__is_used_and_resumes_exactly(name, changes):
    kind = SOAP if changes["optimizer"] == "soap" else torch.optim.Adam
    assert isinstance(built(name, **changes).optimizer, kind)
    for _ in range(1 + ("init" in changes)):  # `init` is evaluated at step 0 too
        stopped("resumed", name, **changes)
    assert torch.equal(fitted("resumed", name, **changes), fitted("whole", name, **changes))


@pytest.mark.parametrize(
    ("schedule", "share"), [("linear", 0.75), ("cosine", 0.8536), ("constant", 1)]
)
@pytest.mark.parametrize("name", ["ppo", "sb3-ppo", "dqn", "value", EXAMPLE])
def test_schedule__sets_the_rate_a_quarter_of_the_way(name, schedule, share):
    small = {"steps": 10**9, "n_envs": 4096 if name != "value" else 2, "layers": [4]}
    learner = built(name, **small, learning_rate=1e-3, schedule=schedule)
    learner.steps = 10**9 // 4
    learner.advance()
    assert learner.optimizer.param_groups[0]["lr"] == pytest.approx(1e-3 * share, rel=1e-3)


OWN_WAY = """
import torch
from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.learners.episodes import EpisodeLearner

class Mine(EpisodeLearner):
    make_policy = staticmethod(lambda config: MovePolicy([4], rules=config.rules))

    def build(self):
        self.network = self.policy = self.make_policy(self.config)
        self.optimizer = torch.optim.SGD(self.network.parameters(), 0.1)

    def advance(self):
        self.play(self.policy(self.rows()).argmax(1))
        return {}

class Declaring(Mine):
    class Config(Mine.Config):
        optimizer: str = "sgd"
        schedule: str = "cosine"
"""


def test_users_learner__that_ignores_a_setting_is_refused_unless_the_setting_is_its_own():
    Path("mine.py").write_text(OWN_WAY)
    Path("mine.yaml").write_text("{learner: 'mine.py:Mine', steps: 1024, learning_rate: 0.1}")
    assert "ignores `optimizer`" in refusal("train", "mine.yaml", *sets(optimizer="soap"))
    assert "ignores `schedule`" in yatzy("train", "mine.yaml", *sets(schedule="cosine")).stderr
    assert not Path("runs").exists()
    changes = BRIEF["value"] | {"learner": "mine.py:Declaring"}
    assert fitted("run", "mine.yaml", **changes).isfinite().all()


def test_unknown_optimizer__is_refused_with_the_choices():
    assert "'adam' or 'soap'" in refusal("train", "ppo", *sets(optimizer="muon"))
    assert load_config("dqn", {"optimizer": "SOAP"}).optimizer == "soap"
