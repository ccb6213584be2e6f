"""Whether a site's dice are fair."""

import csv
import itertools
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import yatzy, yatzy_json
from tests.support.samples import card_without
from yatzy_agents import load, review, review_players
from yatzy_agents.coaching import archives
from yatzy_agents.coaching.dice_checks import DiceCheck, evidence_of
from yatzy_agents.evaluation.records import Record, Step
from yatzy_agents.exact.solver import solution
from yatzy_agents.stats import fairness
from yatzy_env import Games, Move, Position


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
    first = next(csv.DictReader(Path("players.csv").read_text().splitlines()))
    assert first["dice_flagged"] == str(int(is_loaded))


def with_second_rerolls(count, share, sign=1, seed=0):
    """Solo games, in which a share of the rerolls is the better of two, or the worse."""
    games, rng, optimal = Games(count, seed=seed), np.random.default_rng(seed), load("optimal")
    records = [Record(["Mina"]) for _ in range(count)]
    while len(live := np.flatnonzero(~games.done)):
        actions = optimal.act(games.rows(live))
        for slot, action in zip(live, actions, strict=True):
            position = games.position(slot)
            records[slot].steps.append(Step(0, position.dice, position.move(action)))
        dice, worths = fair(rng, 2 * len(live)).reshape(2, -1, 5), np.zeros((2, len(live)))
        is_rigged = (actions < 31) & (rng.random(len(live)) < share)
        for throw, worth in zip(dice, worths, strict=True):
            (tried := games.copy()).step(actions, throw, which=live)
            worth[is_rigged] = solution().action_values(tried.rows(live[is_rigged])).max(1)
        games.step(actions, dice[(sign * worths).argmax(0), np.arange(len(live))], which=live)
    return records


@pytest.mark.parametrize(("sign", "seed"), [(1, 5), (-1, 4)])
def test_quarter_of_rerolls_chosen_from_two__is_flagged_for_luck(sign, seed):
    """The faces and patterns of these games are not enough for a flag."""
    data = review_players(with_second_rerolls(200, 0.25, sign, seed))
    (mina,) = data["players"]
    assert sign * mina["luck"] > 10
    assert mina["dice"]["flagged_for"] == data["dice"]["flagged_for"] == "luck"


def test_luck_e_value__averages_one_over_all_fair_rerolls_however_skewed():
    card, ratios = card_without("yatzy"), []
    for two in itertools.product(range(1, 7), repeat=2):
        positions = [Position("12666", 2, card), Position((*two, 6, 6, 6), 1, card)]
        steps = [Step(0, each.dice, Move(keep=(6, 6, 6))) for each in positions]
        first, both = (evidence_of(Record(["Mina"], steps[:n]), positions[:n], 0) for n in (1, 2))
        ratios.append(np.exp(both.ratios["luck"] - first.ratios["luck"]))
        chance = (1 / 6) ** (2 - two.count(6))  # of a Yatzy after the last roll
        assert both.luck - first.luck == pytest.approx(50 * (chance - (11 / 36) ** 2))
    assert np.mean(ratios, 0) == pytest.approx(1)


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


@pytest.fixture(scope="module")
def fair_cards():
    records = with_second_rerolls(400, 0)
    return [evidence_of(record, record.replay().positions, 0) for record in records]


@pytest.mark.parametrize(("players", "games_each"), [(1, 1), (2, 5), (20, 1)])
def test_fair_dice__are_flagged_no_more_often_than_stated(fair_cards, players, games_each):
    rng, least = np.random.default_rng(players), []
    for _ in range(400):
        checks = [DiceCheck() for _ in range(players + 1)]
        for place, card in enumerate(rng.permutation(len(fair_cards))[: players * games_each]):
            checks[place % players].add(fair_cards[card])
            checks[-1].add(fair_cards[card])
        least.append(min(check.to_dict(players + 1)["p_value"] for check in checks))
    for stated in (0.01, 0.1, 0.5):
        assert np.mean(np.less(least, stated)) <= stated


def test_deal_that_a_player_meets_again__does_not_narrow_their_luck():
    records = played(3, fair)
    once, thrice = (review_players(records * times)["players"][0] for times in (1, 3))
    assert (once["games"], thrice["games"]) == (3, 9)
    assert thrice["luck_ci95"] == pytest.approx(once["luck_ci95"])


def test_skipped_records__are_all_counted_but_only_the_first_are_kept(monkeypatch):
    monkeypatch.setattr(archives, "MOST_SKIPPED", 3)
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
