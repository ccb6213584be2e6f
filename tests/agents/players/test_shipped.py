"""Pins the shipped files. The seeds here served neither training nor any choice."""

import functools
import itertools
import json
import sys

import numpy as np
import onnx
import pytest

from tests.support import plain_rules
from tests.support.commands import run
from tests.support.samples import card_without, sample_rows
from yatzy_agents import duel, evaluate, evaluate_endgame, export, load
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.loading import SHIPPED
from yatzy_agents.players.robots import LEVELS
from yatzy_env import ROLLS, Move, Position, action_masks

FILES = ["ppo", "ppo-raw", "ppo-selfplay", "dqn", "value", "selfplay", "robot"]
SEED, ROBOT = 4242, load("robot")


@pytest.mark.parametrize(
    ("name", "least"),
    [("ppo", 254.1), ("ppo-raw", 253), ("dqn", 245), ("value", 254.55), ("robot", 254.58)],
)
def test_file__keeps_its_solo_strength(name, least):
    result = evaluate(name, 400, SEED).adjusted
    assert result.mean - 2 * result.error > least
    assert abs(result.mean - load(name).strength["adjusted_mean"]) < 4 * result.error + 1e-3


def test_robot__beats_optimal():
    assert duel("robot", "optimal", 800, SEED).adjusted.ci95[0] > 0.505


@pytest.mark.parametrize("name", ["selfplay", "ppo-selfplay"])
def test_self_play__wins_as_often_as_its_file_says_which_is_more_than_half(name):
    stored = load(name).strength["against_optimal"]
    low, high = duel(name, "optimal", 200, SEED).adjusted.ci95
    assert 0.48 < low < stored["win_share"] < high
    assert stored["ci95"][0] > 0.5


def test_robot__gives_little_away_in_the_last_rounds():
    assert evaluate_endgame("robot", 4, 30, SEED).given_away.mean < 0.0015


@pytest.mark.slow
def test_files__pick_the_same_moves_in_onnxruntime_1_16():
    from yatzy_agents.graphs.win import WinPolicy

    run(sys.executable, "-m", "venv", "old")
    run("old/bin/pip", "install", "--quiet", "onnxruntime==1.16.3", "numpy<2")
    np.save("rows.npy", rows := np.vstack([sample_rows(2), sample_rows(1)]))
    script = (
        "import sys, numpy, onnxruntime; session = onnxruntime.InferenceSession(sys.argv[1]); "
        "print(session.run(['action'], {'position': numpy.load('rows.npy')})[0].tolist())"
    )
    export(WinPolicy([8, 8], 2), "new.onnx", games=10)
    for path in ("new.onnx", *SHIPPED.glob("*.onnx")):
        actions = json.loads(run("old/bin/python", "-c", script, path))
        assert actions == load(path).run(rows, "action")[0].tolist()


@pytest.mark.parametrize("name", FILES)
def test_file__has_the_documented_interface(name):
    path, rows = SHIPPED / f"{name}.onnx", np.vstack([sample_rows(1, 4), sample_rows(2, 4)])
    model = onnx.load(path)
    onnx.checker.check_model(model)
    assert path.stat().st_size <= 15 * 10**6
    assert (model.ir_version, [(o.domain, o.version) for o in model.opset_import]) == (
        8,
        [("", 18)],
    )
    outputs = ["action", "preferences", "levels", "win_chance"][: 3 + (name == "robot")]
    assert [output.name for output in model.graph.output] == [*outputs, "ladder", "ladder_means"]
    assert b".py" not in b"".join(node.SerializeToString() for node in model.graph.node)
    robot, masks = load(name), action_masks(rows)
    assert json.loads(robot.metadata["config"])["seed"] == int(robot.metadata["seed"])
    action, preferences, levels = robot.run(rows, "action", "preferences", "levels")
    assert (action.dtype, preferences.dtype, levels.dtype) == (np.int64, np.float32, np.float32)
    assert ((preferences == np.finfo(np.float32).min) == ~masks).all()
    assert (action == preferences.argmax(1)).all()
    assert (action == levels[:, 4].argmax(1)).all()
    assert levels.sum(2) == pytest.approx(1, abs=1e-5)
    assert not (levels * ~masks[:, None]).any()


@pytest.mark.parametrize(
    ("level", "mean"), [("beginner", 170), ("easy", 200), ("medium", 225), ("hard", 245)]
)
def test_level__has_its_solo_mean(level, mean):
    assert evaluate(level, 1000, SEED).adjusted.mean == pytest.approx(mean, abs=3)


@pytest.mark.parametrize(("weaker", "stronger"), list(itertools.pairwise(LEVELS)))
def test_level__beats_the_one_below(weaker, stronger):
    assert duel(stronger, weaker, 200, SEED).adjusted.ci95[0] > 0.52


def test_levels__make_bounded_mistakes_whether_they_lead_or_trail():
    rows = sample_rows(2, 4)
    alone = np.hstack([rows[:, :20], np.full((len(rows), 14), -1)])
    with_opponent, without = (ROBOT.run(each, "levels")[0][:, :4] for each in (rows, alone))
    assert with_opponent == pytest.approx(without, abs=1e-4)
    values = solution().action_values(rows)
    ordinary = np.array([len(set(row[:5])) not in (1, 5) for row in rows])
    costs = np.where(with_opponent > 0, (values.max(1, keepdims=True) - values)[:, None], 0)
    widths = [42, 23, 12, 8]  # of the weaker of the two rungs that each level mixes
    assert (costs[ordinary].max((0, 2)) < widths).all()


@pytest.mark.parametrize("name", FILES)
def test_levels__never_waste_a_made_yatzy_or_large_straight(name):
    robot, sampled = load(name), sample_rows(2, 2)
    for dice, box in (("11111", 11), ("66666", 11), ("12345", 10), ("23456", 10)):
        rows = sampled[sampled[:, 6 + box] == -1]
        rows[:, :5] = list(map(int, dice))
        assert (robot.run(rows, "levels")[0][:, :4, 31 + box] == 1).all()


def last_turn(card, box, worth):
    """Brute force: the worth of the dice with some rolls left, and of a keep, for a last box."""

    @functools.cache
    def of_dice(dice, rolls_left):
        keeps = (
            {keep for size in range(5) for keep in itertools.combinations(dice, size)}
            if rolls_left
            else ()
        )
        now = worth(plain_rules.total(plain_rules.scored(dice, box, card)))
        return max([now, *(of_keep(keep, rolls_left) for keep in keeps)])

    @functools.cache
    def of_keep(keep, rolls_left):
        if len(keep) == 5:
            return of_dice(keep, rolls_left - 1)
        return sum(of_keep(tuple(sorted((*keep, face))), rolls_left) for face in range(1, 7)) / 6

    return of_dice, of_keep


def result(own, other):
    return (own > other) + (own == other) / 2


LAST_ROUNDS = [
    ("chance", {}, "chance", {}),
    ("sixes", {"fives": 25, "fours": 20}, "large_straight", {"chance": 30, "fours": 20}),
    ("full_house", {"yatzy": 50}, "yatzy", {"chance": 30, "large_straight": 40}),
    (
        "four_of_a_kind",
        {"chance": 24, "full_house": 25},
        "twos",
        {"sixes": 24, "fives": 20, "fours": 12},
    ),
]


@pytest.mark.parametrize(("box", "held", "their_box", "they_hold"), LAST_ROUNDS)
@pytest.mark.parametrize("seat", [0, 1])
def test_robot__is_exact_in_the_last_round(box, held, their_box, they_hold, seat):
    card, theirs = card_without(box, **held), card_without(their_box, **they_hold)
    if seat == 1:
        theirs = plain_rules.scored((2, 2, 4, 5, 6), their_box, theirs)

    @functools.cache
    def worth(total):
        if seat == 1:
            return result(total, plain_rules.total(theirs))
        return 1 - last_turn(theirs, their_box, lambda reply: result(reply, total))[1]((), 3)

    of_dice, of_keep = last_turn(card, box, worth)
    positions = [Position(dice, left, card, theirs) for dice in ROLLS for left in (1, 2)]
    rows = np.array([position.to_row() for position in positions])
    actions, chances = ROBOT.act(rows), ROBOT.win_chances(rows)
    assert chances.max() > 0
    for position, action, estimates in zip(positions, actions, chances, strict=True):
        keep, best = position.move(action).keep, of_dice(position.dice, position.rolls_left)
        played = of_dice(position.dice, 0) if keep is None else of_keep(keep, position.rolls_left)
        assert played == pytest.approx(best, abs=2e-5)
        assert estimates[action] == pytest.approx(played, abs=1e-5)


def move_of(name, position):
    return position.move(load(name).act(position.to_row()[None])[0])


def test_robot__gives_up_a_sure_25_when_only_a_yatzy_wins():
    position = Position(
        "33555", 1, card_without("full_house", yatzy=50), card_without(yatzy=50, large_straight=40)
    )
    assert move_of("optimal", position) == Move(score="full_house")
    assert move_of("robot", position) == Move(keep=(5, 5, 5))


@pytest.mark.parametrize("leads", [True, False])
def test_robot__plays_for_points_when_the_game_is_decided(leads):
    free = ("threes", "small_straight", "chance")
    rich = card_without(
        *free, ones=5, twos=10, fours=20, fives=25, sixes=30, yatzy=50, yatzy_bonuses=5
    )
    cards = (rich, card_without(*free))[:: 1 if leads else -1]
    rows = np.array([Position(dice, left, *cards).to_row() for dice in ROLLS for left in range(3)])
    values = solution().action_values(rows)
    assert (values.max(1) - values[range(len(rows)), load("robot").act(rows)]).max() < 0.01
