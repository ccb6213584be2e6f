"""Training against opponents: pools, and users' bots."""

import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import ROOT
from tests.support.training import THREE_ROUNDS, Told, built, fitted, stopped
from yatzy_agents.bots.seeds import seed_for_bots
from yatzy_agents.bots.user_code import find
from yatzy_agents.evaluation.deals import SELECTION
from yatzy_env import YatzyError

LEARNER = ROOT / "examples/my_learner.yaml"
SMALL = {"steps": 64, "n_envs": 8, "layers": [8], "evaluations": 2, "eval_games": 10}
SMALL |= {"start_card": THREE_ROUNDS}

MARKED = """
import numpy as np
from yatzy_env import action_masks

class First:
    def act(self, rows): return 31 + action_masks(rows)[:, 31:].argmax(1)
class Last:
    def act(self, rows): return 43 - action_masks(rows)[:, :30:-1].argmax(1)
"""


def test_pool__gives_each_game_one_opponent_drawn_afresh():
    Path("marked.py").write_text(MARKED)
    pool = ["marked.py:First", "marked.py:Last", "marked.py:Last"]
    learner, met = built("ppo", opponent=pool, late_starts=0), []
    np.random.seed(1)  # outside a trainer, the learner draws from this process's generator
    for move in range(26):
        rows = learner.rows().numpy()
        if move % 13 == 6:
            filled = rows[:, 20:33] >= 0
            by_first, by_last = filled[:, :4].all(1), filled[:, -4:].all(1)
            assert (by_first != by_last).mean() > 0.99  # but for a joker
            met.append(by_first)
        learner.play(find("marked.py:First", "")().act(rows))
    assert np.mean(met) == pytest.approx(1 / 3, abs=0.05)
    assert (met[0] == met[1]).mean() == pytest.approx(5 / 9, abs=0.07)


def test_pool__with_self_resumes_exactly_and_logs_each_opponent():
    pool = {"opponent": ["self", "random", "heuristic"]}
    stopped("resumed", "ppo-duel", **pool, eval_games=200)
    straight = fitted("run", "ppo-duel", **pool, eval_games=200)
    assert torch.equal(fitted("resumed", "ppo-duel", **pool, eval_games=200), straight)
    board = EventAccumulator("run/tensorboard").Reload()
    for kind in ("games", "eval"):
        weak, strong = (
            board.Scalars(f"{kind}/win_share/{n}")[-1].value for n in pool["opponent"][1:]
        )
        assert weak > strong + 0.2
    assert 0.1 < board.Scalars("games/win_share/self")[-1].value < 0.6
    assert board.Scalars("eval/score")[-1].value == pytest.approx((weak + strong) / 2)


NOTES_ITS_SEED = """
class Bot(First):
    def __init__(self, seed): print(seed, file=open("seeds", "a"), flush=True)
"""


def test_users_opponent__never_gets_the_seed_of_the_dice():
    Path("bot.py").write_text(MARKED + NOTES_ITS_SEED)
    fitted("run", LEARNER, **SMALL | {"evaluations": 1}, opponent="bot.py:Bot", seed=7)
    assert set(Path("seeds").read_text().split()) == {
        str(seed_for_bots(7)),  # to train
        str(seed_for_bots(seed_for_bots(7), SELECTION)),  # to measure
    }


UNPICKLES = """
import pickle, sys
from pathlib import Path
sys.path.insert(0, str(Path(__file__).parent))

class Bot:
    def __init__(self): self.model = pickle.loads(b"cpolicy\\nModel\\n)R.")  # policy.Model()
    def act(self, rows): return self.model.act(rows)
"""


@pytest.fixture
def ali_and_mina(monkeypatch):
    """Each unpickles a class from a policy.py of their own."""
    monkeypatch.setattr("sys.path", sys.path[:])
    for folder, model in (("ali", "First"), ("mina", "Last")):
        Path(folder).mkdir()
        Path(folder, "bot.py").write_text(UNPICKLES)
        Path(folder, "policy.py").write_text(f"{MARKED}\nclass Model({model}): pass")


@pytest.mark.parametrize("pool", [["ali", "mina"], ["ali.bot:Bot", "mina.bot:Bot"]])
def test_users_opponents__each_play_their_own_pickled_class(ali_and_mina, pool):
    Path("marked.py").write_text(MARKED)
    learner = built("ppo", opponent=pool, n_envs=64)
    learner.play(find("marked.py:First", "")().act(learner.rows().numpy()))
    filled = learner.rows().numpy()[:, 20:33] >= 0
    assert 16 < filled[:, 0].sum() == 64 - filled[:, -1].sum() < 48


PROGRAM = """
import json, sys
for line in sys.stdin: print(json.dumps(json.loads(line)["legal_moves"][-1]), flush=True)
"""


def test_program_as_opponent__ends_with_its_run_and_resumes_unless_it_remembers():
    Path("last.py").write_text(PROGRAM)
    changes, told = SMALL | {"opponent": f"cmd:{sys.executable} last.py"}, Told()
    before = set(psutil.Process().children())
    stopped("run", LEARNER, **changes)
    assert set(psutil.Process().children()) <= before
    assert torch.equal(fitted("run", LEARNER, told, **changes), fitted("whole", LEARNER, **changes))
    assert told.lines == []

    counting = PROGRAM.replace("line in sys.stdin", "n, line in enumerate(sys.stdin)")
    Path("last.py").write_text(counting.replace("[-1]", "[0 if n > 15 else -1]"))
    changes |= {"start_card": None}
    stopped("counting", LEARNER, **changes)
    with pytest.raises(YatzyError, match="opponent 1 answer its last call otherwise"):
        fitted("counting", LEARNER, **changes)
