"""Python plays a robot of `selfplay` from its weights, and picks the moves of its graph."""

import numpy as np
import pytest
import torch

from tests.support.plain_rules import HOUSES
from tests.support.robots import SEED, without_onnxruntime
from tests.support.samples import sample_rows
from yatzy_agents import export, load
from yatzy_agents.graphs.selfplay import SelfPlayPolicy
from yatzy_agents.players.robots import LEVELS
from yatzy_env.engine.sampling import draw_actions

NO_EXTRA_YATZYS = HOUSES["short"] | {"yatzy_bonus": 0}
ROWS = np.vstack([sample_rows(2, 20), sample_rows(1, 4)])


def assert_plays_as_its_graph(source, rows):
    with without_onnxruntime():
        robot = load(source)
        *weaker, best = (robot.act_at(rows, level, SEED) for level in LEVELS)
    actions, levels = robot.run(rows, "action", "levels")
    assert (best != actions).mean() <= 2e-3  # where rounding decides between two equal moves
    for level, drawn in enumerate(weaker):
        assert (drawn != draw_actions(levels[:, level], rows, SEED, robot.rules)).mean() <= 2e-3


def test_shipped_robot__picks_the_moves_of_its_graph():
    assert_plays_as_its_graph("selfplay", ROWS)


@pytest.mark.parametrize("rules", [HOUSES["short"], NO_EXTRA_YATZYS])
def test_exported_robot__picks_the_moves_of_its_graph(rules):
    torch.manual_seed(0)
    policy = SelfPlayPolicy([24, 16, 8], 3, rules)
    policy.solo.look_ahead.chances[:] = torch.randn(210, 252).mul(3).softmax(1)
    export(policy, "own.onnx", games=10)
    rows = np.vstack([sample_rows(seats, 20, rules=rules) for seats in (1, 2)])
    assert_plays_as_its_graph("own.onnx", rows)


def test_moves__do_not_depend_on_the_batch():
    actions, apart = load("selfplay").act(ROWS), load("selfplay")
    for part in np.array_split(np.random.default_rng(0).permutation(len(ROWS)), 150):
        assert (apart.act(ROWS[part]) == actions[part]).all()
