"""Checks a winning robot's moves in Python against those of its graph."""

from unittest import mock

import numpy as np
import onnxruntime
import pytest

from yatzy_agents import load
from yatzy_agents.players.robots import LEVELS
from yatzy_env.engine.sampling import draw_actions

SEED = 5


def without_onnxruntime():
    return mock.patch.object(onnxruntime, "InferenceSession", side_effect=AssertionError)


def assert_plays_as_its_graph(source, rows):
    unrolled = rows.copy()
    unrolled[:, 5] = 3
    with without_onnxruntime():
        robot = load(source)
        *weaker, best = (robot.act_at(rows, level, SEED) for level in LEVELS)
        chances, before = robot.win_chances(rows), robot.win_chances(unrolled)[:, 0]
    actions, levels, expected = robot.run(rows, "action", "levels", "win_chance")
    assert np.abs(chances - expected).max() < 1e-5
    assert before == pytest.approx(robot.run(unrolled, "win_chance")[0][:, 0], abs=1e-5)

    others = np.flatnonzero(best != actions)  # where rounding decides between two equal moves
    assert len(others) <= len(rows) / 1000
    assert (np.abs(expected[others, best[others]] - expected[others, actions[others]]) < 1e-5).all()
    for level, drawn in enumerate(weaker):
        assert (drawn != draw_actions(levels[:, level], rows, SEED, robot.rules)).mean() <= 1e-3
