"""The shipped robot below its full strength. The seeds here served no training and no choice."""

import pickle

import numpy as np
import onnxruntime
import pytest

from tests.support.commands import ROOT, refusal
from tests.support.mistakes import HABITS, mistakes
from tests.support.samples import sample_rows
from yatzy_agents import evaluate, load, train
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.loading import SHIPPED
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run
from yatzy_env import Position
from yatzy_env.engine.sampling import draw_actions

SEED, RELEASE = 4242, ROOT / "tests/released/d90e66a"


@pytest.mark.parametrize("strength", [120, 170, 208.5, 252])
def test_strength__is_its_mean_and_makes_no_inhuman_move(strength):
    _, lost, by_habit, inhuman = mistakes(load(f"robot@{strength}"), 500, SEED)
    assert solution().expected_score - lost.mean() == pytest.approx(strength, abs=3)
    assert inhuman == {}
    if strength == 170:
        assert min(by_habit[habit] for habit in HABITS) > 0.1 * lost.sum()


@pytest.mark.parametrize("strength", [120, 135, 170])
@pytest.mark.parametrize(
    ("dice", "face"), [("46666", "fours"), ("15555", "ones"), ("11666", "ones")]
)
def test_weak_robot__never_scores_the_odd_dice_beside_a_set(strength, dice, face):
    rows = np.tile((position := Position(dice)).to_row(), (200, 1))
    actions = load("robot").act_at(rows, strength, np.arange(200))
    assert position.action({"score": face}) not in actions


def test_released_levels__slip_as_no_person_does():
    """So the count above can fail."""
    robot = load(f"{RELEASE}/training/finished@beginner")
    assert mistakes(robot, 50, SEED)[3].keys() >= {"split", "beside"}


def test_strength__holds_for_a_network_of_logits():
    assert evaluate("ppo@190", 600, SEED).adjusted.mean == pytest.approx(190, abs=3)


def test_beginner__never_keeps_a_stray_die_beside_three_sixes():
    position = Position("13666")
    actions = load("beginner").act_with(np.tile(position.to_row(), (500, 1)), np.arange(500))
    assert {position.move(action).keep for action in actions} == {(6, 6, 6), None}


def test_file_alone__gives_the_moves_of_any_strength():
    session = onnxruntime.InferenceSession(SHIPPED / "robot.onnx")
    assert [each.name for each in session.get_inputs()] == ["position"]
    rows = sample_rows(2, games=6)
    ladder, means = session.run(["ladder", "ladder_means"], {"position": rows})
    strengths = np.linspace(120, 254, len(rows))
    chances = [
        [np.interp(strength, means[0], column) for column in rungs.T]
        for strength, rungs in zip(strengths, ladder, strict=True)
    ]
    expected = draw_actions(np.array(chances), rows, 5)
    assert (load("robot").act_at(rows, strengths.tolist(), 5) == expected).all()


def test_strength__is_a_level_by_another_name_and_pickles():
    rows = sample_rows(2, games=3)
    for name, strength in (("beginner", "170"), ("champion", "255"), ("easy", "۲۰۰")):
        robot = pickle.loads(pickle.dumps(load(f"robot@{strength}", seed=3)))
        assert (robot.act(rows) == load(name, seed=3).act(rows)).all()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("robot@119", "from 120 to 255, not 119"),
        ("robot@300", "from 120 to 255"),
        ("robot@Easy", "write a number after the @"),
        ("easy@190", "write robot@190"),
        ("heuristic@190", "one strength only"),
        (f"{RELEASE}/training/finished@190", "takes no strength"),
    ],
)
def test_strength__that_does_not_exist_is_refused(name, words):
    assert words in refusal("evaluate", name)


def test_strength__may_be_a_runs_opponent():
    class AtOnce(Listener):
        def stage(self, run, text):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("ppo-duel", "run", {"opponent": "robot@190", "n_envs": 8}, listener=AtOnce())
    assert Run("run").config().opponent == "robot@190"
