"""Runs and sweeps of earlier releases, each stopped halfway, resume as they began."""

import shutil
from pathlib import Path

import pytest
import torch

from tests.support.training import ToldUntilExport
from yatzy_agents import train
from yatzy_agents.cluster.sweeps import sweep
from yatzy_agents.training import checkpoints
from yatzy_agents.training.best_checkpoint import gain_of
from yatzy_agents.training.loop import TrainingLoop
from yatzy_agents.training.runs import Run
from yatzy_env import YatzyError

STORED = Path(__file__).parent
REWARD = STORED / "e2fffaa/training/annealed.py"  # the runs name it in the working folder


def finished(folder, config_file=None):
    """Its last checkpoint, and any warnings."""
    run, told = Run(shutil.copytree(STORED / folder, "run")), ToldUntilExport()
    with pytest.raises(KeyboardInterrupt):
        train(config_file, "run", resume=True, listener=told)
    return checkpoints.load(run.last), [line for line in told.lines if "warning" in line]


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
    with pytest.raises(YatzyError, match=r"cannot be resumed.*annealed\.calls"):
        finished("e2fffaa/training/ppo-with-reward")


def test_run_whose_reward_has_no_state__goes_on():
    Path(REWARD.name).write_text("def reward(rows, actions, next_rows, rewards, done): return done")
    assert finished("e2fffaa/training/ppo-with-reward")[0]["learner"]["steps"] == 32_768


def test_run_against_a_users_bot__goes_on_and_says_that_its_state_is_lost():
    shutil.copy(REWARD.with_name("drawing.py"), ".")
    last, lines = finished("e2fffaa/training/ppo-with-opponent")
    assert "holds no state of your code" in lines[0]
    assert [point["steps"] for point in last["curve"]] == [16_384, 32_768]


def test_checkpoint_3__puts_every_kind_of_variable_back_and_says_that_later_ones_will_not():
    shutil.copy(STORED / "0fa7f7d/training/mixed.py", ".")
    _, (line,) = finished("0fa7f7d/training/sb3-with-variables")
    assert "a resume will be refused" in line
    assert_same_weights("run", STORED / "0fa7f7d/training/sb3-with-variables-unbroken.pt", 1e-4)


@pytest.mark.parametrize("name", ["with-variables", "ppo-with-repeats"])
def test_checkpoint_3__of_ppo_that_now_plays_single_moves_keeps_its_critic_and_optimizer(name):
    shutil.copy(STORED / "0fa7f7d/training/mixed.py", ".")
    run = Run(shutil.copytree(STORED / "0fa7f7d/training" / name, "kept"))
    stored = checkpoints.load(run.last)["learner"]
    with TrainingLoop(run.config(), run) as loop:
        loaded = loop.learner.state_dict()
    torch.testing.assert_close(loaded["network"], stored["network"], rtol=0, atol=0)
    torch.testing.assert_close(loaded["optimizer"]["state"], stored["optimizer"]["state"])
    assert finished(f"0fa7f7d/training/{name}")[0]["learner"]["steps"] == 32_768


def test_checkpoint_4__of_self_play_goes_on():
    last, _ = finished("new-formats/checkpoint-4-self-play")
    assert last["curve"][:1] == Run(STORED / "new-formats/checkpoint-4-self-play").read()["curve"]
    assert last["learner"]["steps"] >= 32_768


def test_checkpoint_4__goes_on_with_its_rewards_state_and_its_opponent():
    shutil.copy(STORED / "new-formats/counting.py", ".")
    shutil.copytree(STORED / "0fa7f7d/league/late", "late")
    assert finished("new-formats/checkpoint-4")[1] == []
    assert_same_weights("run", STORED / "new-formats/checkpoint-4-unbroken.pt", 1e-4)


def test_checkpoint_3__whose_variable_has_lost_its_place_is_refused():
    text = (STORED / "0fa7f7d/training/mixed.py").read_text()
    Path("mixed.py").write_text(text.replace("optimizer", "adam"))
    with pytest.raises(YatzyError, match=r"cannot be resumed.*mixed\.optimizer"):
        finished("0fa7f7d/training/with-variables")


def test_run_with_a_start_and_a_rewards_state__goes_on_from_both():
    with Path(shutil.copy(REWARD, ".")).open("a") as file:  # an edit that tells of each count
        file.write(
            "plain = reward\n"
            "def reward(*arguments):\n"
            "    answer = plain(*arguments)\n"
            "    with open('count', 'w') as file: file.write(str(calls))\n"
            "    return answer\n"
        )
    finished("new-formats/run-with-start-and-state")
    run = Run("run")
    assert Path("count").read_text() == str(32_768 // 512)
    assert [point["steps"] for point in run.read()["curve"]] == [0, 16_384, 32_768]
    assert gain_of(run)["start"]["score"] == run.read()["curve"][0]["score"]


def network_of(run):
    return checkpoints.load(Run(run).last)["learner"]["network"]


def assert_same_weights(run, unbroken, within=2e-3):
    """Another processor may round otherwise. A wrong optimizer or start would miss by far more."""
    expected = torch.load(unbroken, weights_only=True)
    torch.testing.assert_close(dict(network_of(run)), expected, rtol=0, atol=within)


@pytest.mark.parametrize("config_file", [None, "ppo"])
def test_run_of_ppo__goes_on_as_sb3_ppo_to_the_weights_that_its_release_reached(config_file):
    last, _ = finished("e2fffaa/training/ppo", config_file)
    assert (last["config"]["learner"], last["config"]["optimizer"]) == ("sb3-ppo", "adam")
    assert_same_weights("run", STORED / "e2fffaa/training/ppo-unbroken.pt")
    with pytest.raises(KeyboardInterrupt):  # and again, now that its files are rewritten
        train(config_file, "run", {"steps": 33_000}, resume=True, listener=ToldUntilExport())
    assert Run("run").config().learner == "sb3-ppo"


def test_tournament__goes_on_with_the_learners_and_optimizers_that_it_began_with():
    shutil.copytree(STORED / "e2fffaa/training/cup", "cup")
    result = train(out="cup", resume=True, workers=1)
    assert len(result["tournament"]["ratings"]) == 2
    assert_same_weights("cup/value", STORED / "e2fffaa/training/cup-value-unbroken.pt")
    assert Run("cup/ppo").config().learner == "sb3-ppo"  # it had not begun


@pytest.mark.parametrize(
    ("folder", "learner"), [("e2fffaa/grid", "sb3-ppo"), ("new-formats/sweep-2", "ppo")]
)
def test_grid__goes_on_with_its_own_learner_from_the_same_command(folder, learner):
    shutil.copytree(STORED / folder, "grid")
    result = sweep(STORED / "e2fffaa/grid.yaml", "grid", resume=True, workers=1, export=False)
    groups = result["comparison"]["groups"]
    assert [group["config"]["learner"] for group in groups] == [learner] * 2


def test_run_2_with_checkpoint_3__keeps_its_policy_and_curve_and_says_that_its_critic_is_new():
    run, told = Run(shutil.copytree(STORED / "new-formats/run-2", "run")), ToldUntilExport()
    with TrainingLoop(run.config(), run) as loop:
        policy = loop.learner.policy.state_dict()
    torch.testing.assert_close(policy, checkpoints.load(run.best)["policy"], rtol=0, atol=0)
    with pytest.raises(KeyboardInterrupt):
        train(None, "run", resume=True, listener=told)
    assert sum("critic, optimizer and games begin anew" in line for line in told.lines) == 1
    last = checkpoints.load(run.last)
    assert (last["config"]["learner"], last["config"]["optimizer"]) == ("ppo", "soap")
    assert 32_768 <= last["learner"]["steps"] < 35_000
    assert last["curve"][:1] == Run(STORED / "new-formats/run-2").read()["curve"]


@pytest.mark.parametrize(("config", "steps"), [("ppo", 32_768), ("mine.yaml", 40_000)])
def test_run_of_another_release__takes_edits_of_its_users_file_but_not_of_a_stock_config(
    config, steps
):
    Path("mine.yaml").write_text("{extends: ppo, steps: 40_000}")
    last, _ = finished("new-formats/run-2", config)
    assert [last["config"][key] for key in ("steps", "gae_lambda", "final_games")] == [
        steps,
        0.3,
        10,
    ]
