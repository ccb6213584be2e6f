"""Every position that can follow a move."""

import itertools
from collections import Counter

import numpy as np
import pytest

from tests.support.samples import card_without, random_actions, sample_rows
from yatzy_agents import load, solve
from yatzy_env import Games, IllegalActionError, Position, YatzyError, action_masks, outcomes

THROWS = np.array(list(itertools.product(range(1, 7), repeat=5)))


@pytest.mark.parametrize("rules", ["forced-joker", "scandinavian"])
def test_outcomes__are_what_all_throws_of_the_dice_lead_to(rules):
    rows = np.vstack([sample_rows(seats, 2, rules=rules) for seats in (1, 2)])
    rows = np.vstack([rows[:: len(rows) // 8], rows[-1:]])
    actions = random_actions(action_masks(rows, rules), np.random.default_rng(0))
    after = outcomes(rows, actions, rules)
    for parent, (row, action) in enumerate(zip(rows, actions, strict=True)):
        games, own = Games(len(THROWS), 1 + (row[-1] >= 0), rules=rules), after.parent == parent
        games.set_position(Position.from_row(row, rules))
        gains = games.step(np.full(len(THROWS), action), THROWS)
        counts = Counter(map(tuple, games.rows().tolist()))
        found = dict(
            zip(map(tuple, after.rows[own].tolist()), after.chances[own] * 7776, strict=True)
        )
        assert found == pytest.approx(counts)
        assert {*after.rewards[own], *after.done[own]} == {gains[0], games.done[0]}


def test_outcomes__take_the_solvers_values_one_step_back():
    rows, solved = sample_rows(1), solve()
    actions = random_actions(action_masks(rows), np.random.default_rng(1))
    after = outcomes(rows, actions)
    totals = np.where(
        after.done, solved.expected_totals(after.rows), solved.action_values(after.rows).max(1)
    )
    expected = solved.action_values(rows)[np.arange(len(rows)), actions]
    assert np.bincount(after.parent, after.chances * totals) == pytest.approx(expected)


def test_finished_game__has_one_outcome_and_bad_input_is_refused():
    row = Position("66666", 0, card_without("chance")).to_row()
    end = outcomes([row], [43])
    again = outcomes(end.rows, [0])
    assert (end.rewards.tolist(), end.done.tolist(), end.chances.tolist()) == ([30], [True], [1])
    assert (again.rows.tolist(), again.rewards.tolist()) == (end.rows.tolist(), [0])
    assert outcomes(end.rows[:0], []).rows.shape == (0, 34)
    with pytest.raises(IllegalActionError, match="no rolls are left"):
        outcomes([row], [0])
    row[-1] = 0
    with pytest.raises(YatzyError, match="as many boxes"):
        outcomes([row], [43])


@pytest.mark.parametrize("name", ["ppo", "dqn", "value", "robot"])
def test_preferences__rank_a_robots_own_move_first(name):
    robot, rows = load(name), sample_rows(1, 2)
    preferences = robot.preferences(rows)
    assert (preferences.argmax(1) == robot.act(rows)).all()
    assert ((preferences > -1e30) == action_masks(rows)).all()
    if robot.preferences_unit.startswith("expected final total"):
        assert preferences.max(1) == pytest.approx(solve().action_values(rows).max(1), abs=3)
