"""Whole turns from a table of logits, beside the same turns played move by move."""

import numpy as np
import pytest

from yatzy_env import Games, Rules, action_masks, outcomes
from yatzy_env.engine.turns import add_gradient, play_turns

ALL = slice(None)


def midgame(n, seats=1, rules=None, **settings):
    """Games in every round. In some, a filled Yatzy box makes five alike a joker."""
    games, generator = Games(n, seats, 3, rules=rules, **settings), np.random.default_rng(0)
    turns = games.rules.n_boxes * seats
    for turn in range(1, turns):
        which = np.flatnonzero(np.arange(n) % turns >= turn)
        boxes = games.masks(which)[:, 31:]
        games.step(31 + (boxes * generator.random(boxes.shape)).argmax(1), which=which)
    return games


def tables(games, size=2.0):
    """Each action has an entry of its own, whatever the roll."""
    actions, generator = games.rules.n_actions, np.random.default_rng(1)
    logits, values = generator.standard_normal((2, len(games), 3 * actions), np.float32)
    return np.tile(np.arange(actions), (252, 1)), logits * np.float32(size), values


def chances(rows, logits, rules=None):
    own = logits.reshape(len(rows), 3, -1)[np.arange(len(rows)), rows[:, 5]].astype(float)
    weights = np.exp(own) * action_masks(rows, rules)
    return weights / weights.sum(1, keepdims=True)


@pytest.mark.parametrize("seats", [1, 2])
@pytest.mark.parametrize("rules", ["forced-joker", "free-joker", "scandinavian"])
def test_last_repeat__is_the_games_own_turn_by_the_softmax_of_its_legal_moves(rules, seats):
    games = midgame(300, seats, rules)
    games.show_dice(np.full((100, 5), 4), np.arange(100))
    twin, (entries, logits, values) = games.copy(), tables(games)
    played, width = play_turns(games, ALL, 3, entries, logits, values), Rules.named(rules).n_actions
    for move in range(3):
        live = np.flatnonzero(played.counts[:, -1, move])
        rows, actions = twin.rows(live), played.places[live, -1, move] % width
        expected = chances(rows, logits[live], rules)
        own_values = values.reshape(300, 3, -1)[live, 2 - move]
        logs = np.log(expected.clip(min=1e-300))
        figures = (logs[np.arange(len(live)), actions], -expected * logs, expected * own_values)
        assert played.log_chances[live, -1, move] == pytest.approx(figures[0], abs=1e-4)
        assert played.entropies[live, -1, move] == pytest.approx(figures[1].sum(1), abs=1e-4)
        assert played.values[live, -1, move] == pytest.approx(figures[2].sum(1), abs=1e-4)
        twin.step(actions, which=live)
    games.step(played.actions)
    assert np.array_equal(games.rows(), twin.rows())


def test_repeats__end_in_each_box_as_often_as_the_exact_chances_say():
    games = midgame(6)
    entries, logits, values = tables(games, 1.0)
    rolls = outcomes(Games(1).rows(), [31])
    rows, weights, exact = np.tile(games.rows()[5], (252, 1)), rolls.chances, np.zeros(13)
    rows[:, :5] = rolls.rows[:, :5]
    for _ in range(3):
        moves = weights[:, None] * chances(rows, np.tile(logits[5], (len(rows), 1)))
        exact += moves[:, 31:].sum(0)
        parents, keeps = np.nonzero(moves[:, :31])
        after = outcomes(rows[parents], keeps)
        rows, places = np.unique(after.rows, axis=0, return_inverse=True)
        weights = np.bincount(places, after.chances * moves[parents, keeps][after.parent])
    played = play_turns(games, slice(5, 6), 40_000, entries, logits[5:], values[5:])
    assert np.bincount(played.last_entries[0] - 31, minlength=13) / 40_000 == pytest.approx(
        exact, abs=0.008
    )


def test_gradient__is_that_of_small_changes_of_the_logits():
    games = midgame(40)
    entries, logits, values = tables(games)
    generator = np.random.default_rng(2)
    by_chance, by_entropy = generator.standard_normal((2, 40, 4, 3), np.float32)
    change = generator.standard_normal(logits.shape, np.float32) * np.float32(1e-3)
    low, played, high = (
        play_turns(games.copy(), ALL, 4, entries, logits + k * change, values) for k in (-1, 0, 1)
    )
    add_gradient(played, by_chance, by_entropy, gradient := np.zeros_like(logits))
    is_same = (low.places == high.places).all((1, 2))
    rise = by_chance * (high.log_chances - low.log_chances)
    rise += by_entropy * (high.entropies - low.entropies)
    assert is_same.sum() > 30
    expected = rise.sum((1, 2))[is_same] / 2
    assert (gradient * change).sum(1)[is_same] == pytest.approx(expected, abs=1e-5)


def test_threads__change_nothing():
    one, two = (
        play_turns(games := midgame(400, threads=threads), ALL, 4, *tables(games))
        for threads in (1, 2)
    )
    assert all(map(np.array_equal, one[:-1], two[:-1]))


def test_logits_that_are_no_numbers__still_give_legal_moves():
    games = midgame(26)
    entries, logits, values = tables(games)
    played = play_turns(games, ALL, 2, entries, logits * np.float32("nan"), values)
    assert np.isnan(played.entropies[:, :, 0]).all()
    assert games.why_illegal(played.actions) is None
