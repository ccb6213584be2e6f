"""A verdict is about the bots that were named, and none of them can know its dice."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.bots import MY_BOT, acting, write
from tests.support.commands import refusal, yatzy, yatzy_json
from tests.support.samples import sample_rows
from yatzy_agents import dataset, duel, evaluate, evaluate_endgame, load, tournament
from yatzy_agents.evaluation.deals import EVALUATION
from yatzy_env import BOXES, Games

MODEL = """
from yatzy_agents import load

class Model:
    def act(self, rows):
        return load({name!r}).act(rows)
"""
UNPICKLES = """
import pickle
from pathlib import Path

def model():
    return pickle.loads(Path(__file__).with_name("model.pickle").read_bytes())

class Bot:
    def __init__(self):
        self.model = {at_first}

    def act(self, rows):
        return (self.model or model()).act(rows)
"""
NOTES_ITS_SEED = """
import json
from yatzy_agents import load

class Bot:
    def __init__(self, seed):
        open("seed.json", "w").write(json.dumps(seed))

    def act(self, rows):
        return load("greedy").act(rows)
"""


def write_pickled(folder, name, at_first="model()"):
    write(**{f"{folder}__model": MODEL.format(name=name)})
    write(**{f"{folder}__bot": UNPICKLES.format(at_first=at_first)})
    Path(folder, "model.pickle").write_bytes(b"cmodel\nModel\n)R.")  # model.Model()


def test_duel__plays_each_bots_own_pickled_class():
    write_pickled("ali", "random")
    write_pickled("mina", "optimal")
    write(model=MODEL.format(name="greedy"))
    game = ("--games", 10, "--seed", 1)
    data = yatzy_json("duel", "ali", "mina", *game)
    assert data["plain_win_share"] == 0
    assert data["mean_totals"][0] < 70
    assert data["mean_totals"][1] > 200


@pytest.mark.parametrize("at_first", ["model()", "None"])
def test_load__gives_each_bot_its_own_pickled_class_in_one_process(at_first):
    write_pickled("ali", "greedy", at_first)
    write_pickled("mina", "heuristic", at_first)
    bots, rows = {"greedy": load("ali"), "heuristic": load("mina")}, sample_rows(1, games=2)
    for name, bot in bots.items():
        assert (bot.act(rows) == load(name).act(rows)).all()


@pytest.mark.parametrize(
    "command",
    [
        ("evaluate", "bot.py", "--games", 2),
        ("evaluate", "bot.py", "--games", 4, "--endgame", 1),
        ("duel", "greedy", "bot.py", "--games", 4),
        ("tournament", "greedy", "bot.py", "--games", 4),
        ("dataset", "bot.py", "--games", 2),
    ],
    ids=lambda command: f"{command[0]}-{len(command)}",
)
def test_users_bot__plays_apart_on_a_drawn_seed_that_it_is_not_given(command):
    write(bot=f"import sys\nsys.bot_was_here = True\n{NOTES_ITS_SEED}")
    seed = yatzy_json(*command)["seed"]
    assert 2**32 < seed < 2**53  # false once in two million
    assert 0 <= json.loads(Path("seed.json").read_text()) < 2**32
    assert not hasattr(sys, "bot_was_here")


def test_seed__that_was_reported_repeats_the_measure_and_is_not_the_bots_own():
    write(bot=NOTES_ITS_SEED)
    first = evaluate("bot.py", 4).to_dict()
    given = Path("seed.json").read_text()
    assert evaluate("bot.py", 4, first["seed"], isolate=False).to_dict() == first
    assert Path("seed.json").read_text() == given
    evaluate("bot.py", 4, 7, isolate=False)
    assert json.loads(Path("seed.json").read_text()) not in (7, json.loads(given))


def test_seed__is_drawn_for_an_object_or_a_program_and_is_0_for_ours():
    class Mine:
        def act(self, rows):
            return load("greedy").act(rows)

    seeds = [
        evaluate(Mine(), 2).seed,
        duel("greedy", Mine(), 4).seed,
        evaluate_endgame(Mine(), 1, 4).seed,
        tournament(["greedy", Mine()], 4).seed,
        dataset(Mine(), "mine.npz", 1)["seed"],
    ]
    assert len(set(seeds)) == len(seeds)
    assert evaluate("greedy", 2).seed == duel(load("easy"), "greedy", 4).seed == 0
    line = refusal("evaluate", "cmd:false")
    assert int(line.rpartition("(seed ")[2].rstrip(")")) > 2**32


def test_bot__that_applies_the_dice_formula_to_its_seed_or_to_0_foresees_nothing():
    write(bot=NOTES_ITS_SEED)
    for seed in (None, 5):
        batches = []
        evaluate("bot.py", 20, seed, on_batch=batches.append, isolate=False)
        for guess in (0, json.loads(Path("seed.json").read_text())):
            games = Games(20, seed=guess, first_game=EVALUATION)
            while not games.done.all():
                games.step(load("greedy").act(games.rows()))
            assert np.mean(games.totals[:, 0] == batches[0].cards["total"]) < 0.5


def test_duel__never_shows_an_agent_the_outcome_of_dice_that_it_is_yet_to_get():
    """It rushes in the second seat. There it would otherwise see the first seat's later turns."""
    turns = []

    class Rushing:
        def act(self, rows):
            own, other = ((rows[:, at : at + len(BOXES)] >= 0).sum(1) for at in (6, 20))
            turns.append(own + other)
            return np.where((own == other) & (rows[:, 5] > 0), 0, load("greedy").act(rows))

    duel(Rushing(), "greedy", 4)
    seen = np.concatenate(turns)
    assert (np.diff(seen) >= 0).all()
    assert set(seen) == set(range(2 * len(BOXES)))


def test_play__keeps_a_users_bot_apart_and_the_dice_from_it():
    write(bot=f"import sys\nsys.bot_was_here = True\n{NOTES_ITS_SEED}")
    done = yatzy("play", "bot.py", "--seed", 5, "--seat", 1, typed="quit\n")
    assert "bot.py scores" in done.stdout
    assert json.loads(Path("seed.json").read_text()) != 5
    assert not hasattr(sys, "bot_was_here")


def test_bot__that_patches_this_package_changes_no_rival():
    write(honest=MY_BOT, cheat="import yatzy_env\ndel yatzy_env.Position.gains\n" + acting())
    honest, greedy = (duel("honest.py", each, 4, 0).to_dict() for each in ("cheat.py", "greedy"))
    assert honest["mean_totals"] == greedy["mean_totals"]
