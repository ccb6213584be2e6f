"""Several seeds, runs with no robot, and what a caller hears of them."""

import logging
import math
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import refusal, sets, yatzy, yatzy_json
from tests.support.training import SMALL_GAME, StopAtEvaluation, weights
from yatzy_agents import compare, duel, export, load, train
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run
from yatzy_env import YatzyError

TINY = {"steps": 4096, "layers": [8], "evaluations": 2, "eval_games": 20, "final_games": 10}
TINY |= {"rules": SMALL_GAME}


def trained(out, name="ppo", resume=False, listener=None, **changes):
    return train(
        name, out, TINY | changes, resume=resume, export=False, listener=listener, workers=1
    )


def test_seeds__train_as_single_runs_do_and_are_compared():
    data = yatzy_json("train", "ppo", *sets(**TINY), "--seed", "2,0, 1", "--no-export")
    (group,), alone = data["groups"], trained("alone", seed=1)
    assert (group["name"], group["seeds"], group["last_points"]) == ("ppo-1", [0, 1, 2], 0)
    assert weights(Run("runs/ppo-1/seed-1")).equal(weights(Run("alone")))
    assert group["score_intervals"][1] == alone["adjusted_ci95"]
    assert [pair["seeds"] for pair in data["between_seeds"]] == [[0, 1], [0, 2], [1, 2]]
    (a, b, _), ((a_low, _), (_, b_high), _) = group["scores"], group["score_intervals"]
    low = a - b - math.sqrt((a - a_low) ** 2 + (b_high - b) ** 2)
    assert data["between_seeds"][0]["ci95"][0] == pytest.approx(low)
    assert "Differences between seeds" in yatzy("train", "--resume", "--no-export").stdout


def test_seeds__resume_all_of_them_and_take_more():
    with pytest.raises(KeyboardInterrupt):
        trained("many", listener=StopAtEvaluation(), seed=[0, 1])
    for seed in (0, [5, 6]):
        with pytest.raises(YatzyError, match="several seeds: add resume=True"):
            trained("many", seed=seed)
    assert train(out="many", resume=True, export=False, workers=1)["groups"][0]["seeds"] == [0, 1]
    more = train(out="many", changes={"seed": [2]}, resume=True, export=False)
    assert [group["seeds"] for group in more["groups"]] == [[0, 1, 2]]
    with pytest.raises(YatzyError, match="began with another 'layers'"):
        trained("many", resume=True, seed=[3, 0], layers=[9])
    assert not Path("many/seed-3").exists()
    with pytest.raises(YatzyError, match=r"such as many.seed-0"):
        load("many")
    assert len(export("many", "best.onnx", games=10)["selection"]["scores"]) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("ppo --seed 1,1", "repeats a seed"),
        ("ppo --seed 1,x", "bad value 'x' for 'seed'"),
        ("ppo --seed ,", "'seed'"),
        ("ppo --set seed=[]", "1 to 100 seeds"),
        ("default --seed 0,1", "one learner"),
        ("default --no-export", "leave out --no-export"),
    ],
)
def test_bad_seeds_or_options__are_refused_and_leave_no_folder(arguments, words):
    assert words in refusal("train", *arguments.split())
    assert not list(Path().iterdir())


def test_seeds__whose_reward_fails_leave_no_folder():
    with pytest.raises(YatzyError, match="ZeroDivisionError"):
        trained("many", seed=[0, 1], reward=lambda *step: 1 / 0)
    assert not list(Path().iterdir())


def test_no_export__measures_the_policy_that_a_resume_then_exports():
    first = trained("run", final_games=20)
    assert (first["robot"], Run("run").robot.exists()) == (None, False)
    assert first == trained("run", resume=True, final_games=20)
    assert len(first.plot().axes) == 2
    with pytest.raises(YatzyError, match=r"export\('run', FILE\).*resume=True"):
        duel("run", "optimal")
    second = train(out="run", resume=True)
    assert load("run").strength["adjusted_mean"] == second["adjusted_mean"]
    assert second["adjusted_mean"] == pytest.approx(first["adjusted_mean"], abs=0.2)
    with pytest.raises(YatzyError, match="out of date: leave out export=False"):
        trained("run", resume=True, final_games=20, steps=8192)
    assert Run("run").read()["result"]


def test_finished_run__refuses_a_reward_that_was_edited_or_left_out():
    def reward(cap):
        return lambda rows, actions, next_rows, rewards, done: rewards.clip(max=cap)

    first = trained("run", reward=reward(30))
    assert trained("run", resume=True, reward=reward(30)) == first
    with pytest.raises(YatzyError, match=r"earlier version of your reward.*another `out`"):
        trained("run", resume=True, reward=reward(20))
    with pytest.raises(YatzyError, match=r"'reward'.*you now leave out"):
        trained("run", resume=True)
    with pytest.raises(KeyboardInterrupt, match="resume=True"):
        trained("many", listener=StopAtEvaluation(), reward=reward(30), seed=range(2))
    with pytest.raises(YatzyError, match="earlier version of your reward"):
        trained("many", resume=True, reward=reward(20), seed=range(2))


def test_compare__labels_by_folder_and_by_the_settings_that_were_chosen():
    trained("runs/base")
    trained("runs/slow", gamma=0.9)  # which also changes the batches, the rate and gae_lambda
    trained("runs/wide", layers=[9], seed=[0])
    trained("other/base", "dqn")
    assert {each["name"] for each in compare(["runs"])["groups"]} == {
        "base (layers=[8])",
        "slow (layers=[8] gamma=0.9)",
        "wide (layers=[9])",
    }
    names = {each["name"] for each in compare(["runs/base", "other"])["groups"]}
    assert names == {"runs/base (ppo)", "other/base (dqn)"}


def test_listener__gets_what_tensorboard_gets_also_from_a_worker():
    class Tracker(Listener):
        def logged(self, run, steps, figures):
            heard.setdefault(run.folder, []).append((steps, figures))

    heard = {}
    train("ppo", "many", TINY | {"seed": [0, 1]}, export=False, listener=Tracker(), workers=2)
    assert len(heard) == 2
    for folder, calls in heard.items():
        board = EventAccumulator(str(folder / "tensorboard")).Reload()
        written = {
            (x.step, tag): x.value for tag in board.Tags()["scalars"] for x in board.Scalars(tag)
        }
        sent = {(steps, tag): x for steps, figures in calls for tag, x in figures.items()}
        assert sent == pytest.approx(written)
        assert len({steps for steps, _ in calls}) == len(calls)


def test_script__shows_no_progress_but_gets_the_warnings(capfd, caplog):
    calls = []
    with caplog.at_level(logging.WARNING):
        trained("run", reward=lambda *step: calls.append(0) or step[3] + len(calls))
    assert "a resume will be refused" in caplog.text
    assert capfd.readouterr().out == ""
