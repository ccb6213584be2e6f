"""Python plays a winning robot from its weights, and picks the moves of its graph."""

import json
import pickle
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from tests.support.commands import ROOT
from tests.support.plain_rules import HOUSES
from tests.support.robots import assert_plays_as_its_graph, without_onnxruntime
from tests.support.samples import sample_rows
from yatzy_agents import export, load
from yatzy_agents.graphs.win import WinPolicy
from yatzy_agents.players import robot_file
from yatzy_env import Games, YatzyError, action_masks

STORED = ROOT / "tests/released/e2fffaa/winning-robot.onnx"
ROWS = sample_rows(2, rules=HOUSES["short"])


def edited(change=None, checksum=True, **metadata):
    """A copy of the stored robot. `change` is given its tables by name."""
    model = onnx.load(STORED)
    if change:
        change({part.name: part for part in model.graph.initializer}, model.graph)
    held = load(STORED).metadata | metadata
    if checksum:
        Path("edited.onnx").write_bytes(robot_file.to_bytes(model, held))
    else:
        onnx.helper.set_model_props(model, {k: v for k, v in held.items() if k != "checksum"})
        onnx.save(model, "edited.onnx")
    return "edited.onnx"


def test_shipped_robot__picks_the_moves_of_its_graph():
    assert_plays_as_its_graph("robot", np.vstack([sample_rows(2, 20), sample_rows(1, 4)]))


def test_robot_of_rules_without_extra_yatzys__picks_the_moves_of_its_graph():
    rules = HOUSES["short"] | {"yatzy_bonus": 0}
    torch.manual_seed(0)
    export(WinPolicy([16, 16], 3, rules), "own.onnx", games=10)
    assert_plays_as_its_graph("own.onnx", sample_rows(2, 40, rules=rules))


def test_answers__do_not_depend_on_the_batch():
    rows = np.vstack([sample_rows(2, 12), sample_rows(1, 2)])
    levels = ["champion", "easy", 131.5] * len(rows)
    del levels[len(rows) :]
    whole, apart = load("robot"), load("robot")
    chances, actions = whole.win_chances(rows), whole.act_at(rows, levels, 5)
    for part in np.array_split(np.random.default_rng(0).permutation(len(rows)), 150):
        assert (apart.win_chances(rows[part]) == chances[part]).all()
        assert (apart.act_at(rows[part], [levels[i] for i in part], 5) == actions[part]).all()


def test_finished_game__has_some_action_at_every_level():
    games, robot = Games(2, 2), load("robot")
    while not games.done.all():
        games.step(load("greedy").act(games.rows()))
    assert set(robot.act_at(games.rows(), ["easy", "champion"], 0)) <= set(range(44))
    assert robot.win_chances(games.rows()[:0]).shape == (0, 44)


def test_row_before_the_roll__has_a_chance_but_no_move():
    rows = Games(1, 2).rows()
    rows[:, 5] = 3
    assert 0.45 < load("robot").win_chances(rows)[0, 0] < 0.55
    with pytest.raises(YatzyError, match="is no position"):
        load("robot").act(rows)


def test_stored_robot__plays_its_recorded_moves_from_its_weights():
    known = json.loads(STORED.with_suffix(".json").read_text())
    with without_onnxruntime():
        robot = pickle.loads(pickle.dumps(load(STORED)))
        for moves in known["moves"]:
            actions = robot.act_at(known["rows"], moves["level"], known["seed"])
            assert actions.tolist() == moves["actions"]


def test_robot_of_other_habits__keeps_them():
    def reverse_habits(tables, _):
        lures = onnx.numpy_helper.to_array(tables["rungs.lures"])
        tables["rungs.lures"].raw_data = lures.reshape(len(lures), 7, -1)[:, ::-1].tobytes()

    ladder = json.loads(load(STORED).metadata["ladder"]) | {"habits": "others"}
    path = edited(reverse_habits, ladder=json.dumps(ladder))
    assert_plays_as_its_graph(path, ROWS)
    assert (load(f"{path}@beginner").act(ROWS) != load(f"{STORED}@beginner").act(ROWS)).any()


def rename_a_table(tables, graph):
    tables["policy.skew"].name = "merged"
    for node in graph.node:
        node.input[:] = ["merged" if name == "policy.skew" else name for name in node.input]


@pytest.mark.parametrize("how", [{"quick": "{}"}, {"change": rename_a_table}])
def test_robot_whose_weights_have_no_names__is_played_by_its_graph(how):
    robot = load(edited(**how))
    actions, chances = robot.run(ROWS, "action", "win_chance")
    assert (robot.act(ROWS) == actions).all()
    assert (robot.win_chances(ROWS) == chances).all()


def test_robot_with_an_edited_graph__plays_the_edit_also_once_exported():
    def prefer_the_last_of_equals(_, graph):
        (node,) = (node for node in graph.node if node.output[0] == "action")
        kept = [each for each in node.attribute if each.name != "select_last_index"]
        del node.attribute[:]
        node.attribute.extend([*kept, onnx.helper.make_attribute("select_last_index", 1)])

    path = edited(prefer_the_last_of_equals, checksum=False)
    (expected,) = onnxruntime.InferenceSession(path).run(["action"], {"position": ROWS})
    assert (expected != load(STORED).act(ROWS)).any()
    assert action_masks(ROWS, HOUSES["short"])[range(len(ROWS)), expected].all()
    export(path, "again.onnx", games=10)
    assert load(path).act(ROWS).tolist() == load("again.onnx").act(ROWS).tolist() == list(expected)


@pytest.mark.parametrize(("place", "words"), [(0.5, "is damaged"), (None, "is cut off")])
def test_damaged_robot__is_refused_as_it_loads(place, words):
    data = bytearray(STORED.read_bytes())
    if place:
        data[int(place * len(data))] ^= 1
    Path("bad.onnx").write_bytes(data if place else data[:50_000])
    with pytest.raises(YatzyError, match=words):
        load("bad.onnx")
