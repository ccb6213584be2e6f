"""Whether a site's dice are fair."""

import itertools
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import yatzy, yatzy_json
from yatzy_agents import load, review, review_players
from yatzy_agents.coaching import profiles
from yatzy_agents.coaching.dice_checks import DiceCheck
from yatzy_agents.evaluation.records import Record, Step
from yatzy_agents.stats import fairness
from yatzy_env import ACTION_KEEP, Games
from yatzy_env.rules.rows import read_turns


def fair(rng, count):
    return rng.integers(1, 7, (count, 5))


def with_sixes(rng, count):
    return rng.choice(6, (count, 5), p=[0.12] * 5 + [0.4]) + 1


def with_sets(rng, count):
    """Every face is as common as any other."""
    dice = fair(rng, count)
    return np.where(rng.random((count, 5)) < 0.4, dice[:, :1], dice)


def played(count, throws):
    """Games in which Mina gets dice from `throws`, and Omid fair ones."""
    games, rng, optimal = Games(count, 2), np.random.default_rng(0), load("optimal")
    records = [Record(["Mina", "Omid"]) for _ in range(count)]
    games.show_dice(throws(rng, count))
    while len(live := np.flatnonzero(~games.done)):
        actions = optimal.act(games.rows(live))
        for slot, action in zip(live, actions, strict=True):
            position = games.position(slot)
            records[slot].steps.append(Step(position.seat, position.dice, position.move(action)))
        is_minas = (games.seat[live] ^ (actions >= 31) == 0)[:, None]
        games.step(
            actions, np.where(is_minas, throws(rng, len(live)), fair(rng, len(live))), which=live
        )
    return records


@pytest.mark.parametrize(
    ("throws", "is_loaded"), [(fair, False), (with_sixes, True), (with_sets, True)]
)
def test_ten_games__flag_only_the_player_with_loaded_dice(throws, is_loaded):
    lines = (json.dumps(record.to_dict()) for record in played(10, throws))
    Path("games.jsonl").write_text("\n".join(lines))
    mina, omid = yatzy_json("review", "games.jsonl", "--csv", "players.csv")["players"]
    assert (mina["dice"]["flagged"], omid["dice"]["flagged"]) == (is_loaded, False)
    assert ("FLAGGED" in yatzy("review", "games.jsonl").stdout) == is_loaded
    assert Path("players.csv").read_text().splitlines()[1].endswith(f",{int(is_loaded)}")


def test_luck_and_faces__are_those_of_the_games():
    records = played(3, fair)
    records[2].steps = records[2].steps[:9]
    mina = review_players(records)["players"][0]
    assert mina["luck"] == pytest.approx(
        np.mean([review(x)["players"][0]["luck"] for x in records])
    )
    faces = Counter()
    for record in records:
        own = [step for step in record.steps if step.seat == 0]
        faces.update(die for step in own for die in step.dice)
        faces.subtract(die for step in own[:-1] for die in step.move.keep or ())
    assert mina["dice"]["faces"] == [faces[face] for face in range(1, 7)]


def test_e_values__average_one_over_all_fair_draws():
    throws = itertools.product(range(6), repeat=4)
    logs = [fairness.against_uniform(np.bincount(each, minlength=6)) for each in throws]
    assert np.exp(logs).mean() == pytest.approx(1)
    chances = np.array([[0.7, 0.2, 0.1]])
    assert chances[0] @ np.exp(fairness.tilt_ratios(chances, np.arange(3))[0]) == pytest.approx(1)


@pytest.mark.parametrize(("players", "games_each"), [(1, 1), (2, 5), (20, 1)])
def test_fair_dice__are_flagged_no_more_often_than_stated(players, games_each):
    reviews, agent = 400, load("heuristic")
    games, steps = Games(reviews * players * games_each, seed=players), []
    keeps = np.zeros(len(games), int)
    while not games.done.all():
        roll, actions = read_turns(games.rows()).roll, agent.act(games.rows())
        steps.append([keeps, np.where(games.done, -1, roll)])
        keeps = np.where(actions < 31, ACTION_KEEP[roll, actions % 31], 0)
        games.step(actions)
    least = []
    for one_review in np.transpose(steps, (2, 0, 1)).reshape(reviews, players, -1, 2):
        checks = [DiceCheck() for _ in range(players + 1)]
        for check, rolls in zip(checks, [*one_review, one_review.reshape(-1, 2)], strict=True):
            check.add(*rolls[rolls[:, 1] >= 0].T)
        least.append(min(check.to_dict(players + 1)["p_value"] for check in checks))
    for stated in (0.01, 0.1, 0.5):
        assert np.mean(np.less(least, stated)) <= stated


def test_skipped_records__are_all_counted_but_only_the_first_are_kept(monkeypatch):
    monkeypatch.setattr(profiles, "MOST_SKIPPED", 3)
    Path("games.jsonl").write_text(json.dumps(played(1, fair)[0].to_dict()) + "\n{}" * 10)
    data = review_players("games.jsonl")
    assert (len(data["skipped"]), data["skipped_count"]) == (3, 10)
    assert "7 more were skipped" in yatzy("review", "games.jsonl").stdout


def test_duel__that_plays_each_deal_twice_has_its_dice_counted_once():
    yatzy_json(
        "duel", "heuristic", "heuristic", "--games", 200, "--save", "games", "--save-games", 200
    )
    data = review_players("games")
    assert (data["dice"]["repeated_deals"], data["dice"]["flagged"]) == (200, False)
    assert not data["players"][0]["dice"]["flagged"]
