"""Runs with `init` or with a user's state, each stopped halfway, resume as they began."""

import shutil
from pathlib import Path

import pytest

from yatzy_agents.training import checkpoints
from yatzy_agents.training.fitting import Fitting
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.resuming import resumed_config
from yatzy_agents.training.runs import Run
from yatzy_agents.training.selection import gain_of
from yatzy_env import YatzyError

STORED = Path(__file__).parent
REWARD = STORED / "e2fffaa/training/annealed.py"  # the runs name it in the working folder


class Told(Listener):
    def __init__(self):
        self.lines = []

    def stage(self, run, text):
        self.lines.append(text)


def finished(folder, config_file=None):
    run, told = Run(shutil.copytree(STORED / folder, "run")), Told()
    Fitting(run, resumed_config(run, config_file, {})).fit(told)
    return checkpoints.load(run.last), told.lines


def test_run_with_init_and_a_new_networks_rates__keeps_them():
    Path("mine.yaml").write_text(
        "{learner: dqn, init: weak-dqn, rules: {boxes: [sixes, chance]}, layers: [4], "
        "steps: 32768, evaluations: 2, eval_games: 10, final_games: 10, buffer_size: 512, "
        "batch_size: 32}"
    )
    last, _ = finished("e2fffaa/training/dqn-with-init", "mine.yaml")
    assert (last["config"]["learning_rate"], last["config"]["explore_start"]) == (3e-3, 0.15)
    assert [point["steps"] for point in last["curve"]] == [16_384, 32_768]


def test_run_whose_rewards_state_was_not_saved__is_refused():
    shutil.copy(REWARD, ".")
    with pytest.raises(YatzyError, match="cannot be resumed"):
        finished("e2fffaa/training/ppo-with-reward")


def test_run_whose_rewards_unsaved_state_has_no_effect_yet__says_so():
    Path(REWARD.name).write_text(REWARD.read_text().replace("done / calls", "(calls > 999)"))
    last, (line,) = finished("e2fffaa/training/ppo-with-reward")
    assert "without annealed.calls" in line
    assert last["learner"]["steps"] == 32_768


def test_run_with_a_start_and_a_rewards_state__goes_on_from_both():
    run = Run(shutil.copytree(STORED / "new-formats/run-with-start-and-state", "run"))
    with Path(shutil.copy(REWARD, ".")).open("a") as file:  # an edit that tells of each count
        file.write(
            "plain = reward\n"
            "def reward(*arguments):\n"
            "    answer = plain(*arguments)\n"
            "    with open('count', 'w') as file: file.write(str(calls))\n"
            "    return answer\n"
        )
    Fitting(run, run.config()).fit(Listener())
    assert Path("count").read_text() == str(32_768 // 512)
    assert [point["steps"] for point in run.read()["curve"]] == [0, 16_384, 32_768]
    assert gain_of(run)["start"]["score"] == run.read()["curve"][0]["score"]
