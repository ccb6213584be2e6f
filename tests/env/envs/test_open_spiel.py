"""The game in OpenSpiel, under its own checks and algorithms."""

import copy
import gc
import importlib
import pickle
import sys
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import evaluate_bots, mcts, minimax
from open_spiel.python.bots import uniform_random

from tests.support.commands import run
from tests.support.samples import card_without
from yatzy_agents import exact_win_chances, solve
from yatzy_env import Position, YatzyError

importlib.import_module("yatzy_env.open_spiel")


@pytest.mark.parametrize("rules", ["forced-joker", "scandinavian"])
@pytest.mark.parametrize("players", [1, 2])
def test_game__passes_random_sim_test(players, rules):
    game = pyspiel.load_game("yatzy", {"players": players, "rules": rules})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert game.num_players() == players


def test_mcts__beats_random_play(tmp_path):
    (tmp_path / "small.yaml").write_text("boxes: [sixes, chance]")
    game, rng = pyspiel.load_game("yatzy", {"rules": "small.yaml"}), np.random.RandomState(0)
    searching = mcts.MCTSBot(game, 1, 40, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    bots = [searching, uniform_random.UniformRandomBot(1, rng)]
    results = [evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng) for _ in range(20)]
    assert np.mean(results, 0)[0] > 0.1


@pytest.mark.parametrize(
    ("dice", "rolls_left", "ones"), [("11666", 1, 3), ("55555", 0, 0), ("22224", 1, 5)]
)
def test_expectiminimax__agrees_with_the_exact_chances_in_the_last_turn(dice, rolls_left, ones):
    opponent = card_without(ones=ones, chance=23)
    position = Position(dice, rolls_left, card_without("chance", ones=3), opponent)
    state = pyspiel.load_game("yatzy").state_from(position)
    (exact,) = exact_win_chances([position.to_row()])
    for action in state.legal_actions():
        value, _ = minimax.expectiminimax(state.child(action), 3, None, 1)
        assert (value + 1) / 2 == pytest.approx(exact[action], abs=1e-6)


def test_expectiminimax__agrees_with_the_solver_in_a_solo_game():
    position = Position("12346", 1, card_without("large_straight"))
    state = pyspiel.load_game("yatzy", {"players": 1}).state_from(position)
    value, _ = minimax.expectiminimax(state, 3, None, 0)
    assert value == pytest.approx(solve().action_values([position.to_row()]).max())


@pytest.fixture(params=["scandinavian", "house.yaml"])
def game(request):
    """The file of its house rules is gone."""
    Path("house.yaml").write_text("boxes: [ones, sixes, chance]")
    loaded = pyspiel.load_game("yatzy", {"rules": request.param})
    Path("house.yaml").unlink()
    return loaded


def played(state, actions):
    rng = np.random.default_rng(0)
    while actions and not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))
        actions -= 1
    return state


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def seen(state):
    return str(state), state.history(), state.observation_tensor(0), state.returns()


@pytest.mark.parametrize("copied", [pickled, copy.deepcopy])
def test_game__plays_the_same_when_copied(game, copied):
    twin = copied(game)
    assert (str(twin), twin.rules) == (str(game), game.rules)
    first, second = (played(each.new_initial_state(), 999) for each in (game, twin))
    assert first.is_terminal()
    assert seen(first) == seen(second)


@pytest.mark.parametrize("copied", [pickled, copy.deepcopy])
@pytest.mark.parametrize("actions", [0, 7, 8, 999])
def test_state__goes_on_alone_when_copied(game, actions, copied):
    position = Position("11666", 1, {"ones": 2}, {"ones": 3}, rules=game.rules)
    for state in (game.new_initial_state(), game.state_from(position)):
        before, twin = seen(played(state, actions)), copied(copied(state.clone()))
        gc.collect()  # the twin alone holds its game
        assert seen(twin) == before
        played(twin, 999)
        assert seen(state) == before
        assert seen(played(state, 999)) == seen(twin)


def test_game_and_state__play_in_a_process_that_has_not_registered_the_game(game):
    state = played(game.new_initial_state(), 7)
    Path("sent").write_bytes(pickle.dumps((game, state)))
    script = """if True:
        import pathlib, pickle
        game, state = pickle.loads(pathlib.Path("sent").read_bytes())
        print(game.new_initial_state().child(9), state.child(state.legal_actions()[-1]))
    """
    children = game.new_initial_state().child(9), state.child(state.legal_actions()[-1])
    assert run(sys.executable, "-c", script) == "{} {}\n".format(*children)


def test_bad_parameters__are_refused():
    with pytest.raises(YatzyError, match="players"):
        pyspiel.load_game("yatzy", {"players": 3})
