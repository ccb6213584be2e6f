import dataclasses
import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.support import plain_rules
from tests.support.plain_rules import EVERY, HOUSES, SETS
from tests.support.samples import random_actions
from yatzy_env import Card, Games, Position, Rules, YatzyError, action_masks

HOUSE = "extends: free-joker\nupper_goal: 60\nupper_bonus: 50\nboxes: [ones, fives, sixes, yatzy]\n"


@pytest.mark.parametrize("name", SETS)
def test_named__is_the_set_that_its_definition_gives(name):
    rules = Rules.named(name)
    assert Rules.named(SETS[name]) is Rules.named(name.upper().replace("-", "_")) is rules
    assert (rules.name, list(rules.boxes)) == (name, SETS[name]["boxes"])
    assert len({rules, pickle.loads(pickle.dumps(rules)), *map(Rules.named, SETS)}) == len(SETS)
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.upper_bonus = 1


@pytest.mark.parametrize("name", EVERY)
def test_games__follow_the_plain_rules_with_loaded_dice(name):
    plain, rng = EVERY[name], np.random.default_rng(0)
    games, boxes = Games(24, 2, rules=plain), plain["boxes"]
    cards = [[{}, {}] for _ in range(len(games))]
    while len(live := np.flatnonzero(~games.done)):
        lucky = live[rng.random(len(live)) < live / len(games)]
        games.show_dice(rng.integers(1, 7, (len(lucky), 1)).repeat(5, 1), lucky)
        rows, masks, seats = games.rows(live), games.masks(live), games.seat[live]
        assert rows.shape[1] == 6 + 2 * (len(boxes) + 1)
        assert (action_masks(rows, plain) == masks).all()
        actions = random_actions(masks, rng)
        gains = games.step(actions, which=live)
        for slot, row, mask, seat, action, gain in zip(
            live, rows, masks, seats, actions, gains, strict=True
        ):
            dice, card = row[:5].tolist(), cards[slot][seat]
            legal = plain_rules.legal_boxes(dice, card, plain)
            assert mask[31:].tolist() == [box in legal for box in boxes]
            offers = Position.from_row(row, plain).gains()
            assert list(offers) == legal
            if action >= 31:
                after = cards[slot][seat] = plain_rules.scored(
                    dice, boxes[action - 31], card, plain
                )
                assert gain == plain_rules.total(after, plain) - plain_rules.total(card, plain)
                assert gain == offers[boxes[action - 31]]
                assert games.card(slot, seat) == after == Card.from_dict(after, plain)
    assert games.totals.tolist() == [[plain_rules.total(c, plain) for c in both] for both in cards]


@pytest.mark.parametrize(
    ("rules", "dice", "card", "gains"),
    [
        ("free-joker", "55555", {"yatzy": 50}, {"fives": 125, "full_house": 100, "ones": 100}),
        ("free-joker", "55555", {"yatzy": 0, "fives": 5}, {"large_straight": 40, "ones": 0}),
        ("no-joker", "55555", {"yatzy": 50, "fives": 5}, {"full_house": 100, "chance": 125}),
        ("no-bonus", "55555", {"yatzy": 50, "fives": 5}, {"full_house": 0, "chance": 25}),
        ("scandinavian", "33366", {}, {"one_pair": 12, "two_pairs": 18, "full_house": 21}),
        (
            "scandinavian",
            "44446",
            {},
            {"two_pairs": 0, "three_of_a_kind": 12, "four_of_a_kind": 16},
        ),
        ("scandinavian", "23456", {}, {"small_straight": 0, "large_straight": 20}),
        ("scandinavian", "12366", {"fours": 16, "fives": 25, "threes": 12}, {"sixes": 62}),
        ("yacht", "33366", {}, {"full_house": 21, "four_of_a_kind": 0}),
        ("yacht", "23456", {}, {"small_straight": 15, "large_straight": 30}),
        ("yacht", "55555", {"yatzy": 50}, {"full_house": 0, "four_of_a_kind": 25}),
        (
            {"points": {"full_house": "sum", "small_straight": 7}},
            "22222",
            {"yatzy": 0, "twos": 4},
            {"full_house": 10, "small_straight": 7, "large_straight": 40},
        ),
    ],
)
def test_gains__worked_cases(rules, dice, card, gains):
    assert gains.items() <= Position(dice, 0, card, rules=rules).gains().items()


def test_scandinavian__reaches_374():
    games, throws = Games(1, rules="scandinavian"), [str(face) * 5 for face in range(1, 7)]
    throws += ["66666", "55666", "66666", "66666", "12345", "23456", "55666", "66666", "66666"]
    for action, dice in enumerate(throws, 31):
        games.show_dice([list(map(int, dice))])
        games.step([action])
    assert games.totals[0, 0] == games.rules.max_total == 374


@pytest.mark.parametrize(
    ("rules", "card", "most"),
    [
        ("forced-joker", {"ones": 0, "twos": 0}, 0),
        ("free-joker", {"ones": 0, "twos": 0}, 2),
        ("free-joker", {"full_house": 25}, 0),
        ("free-joker", {"full_house": 25, "large_straight": 0, "ones": 2}, 2),
        ("no-joker", {"full_house": 25, "ones": 5, "chance": 30}, 2),
    ],
)
def test_card__holds_no_more_extra_yatzys_than_its_rules_can_give(rules, card, most):
    card = card | {"yatzy": 50}
    assert Card.from_dict(card | {"yatzy_bonuses": most}, rules).yatzy_bonuses == most
    with pytest.raises(YatzyError, match=f"at most {most}"):
        Card.from_dict(card | {"yatzy_bonuses": most + 1}, rules)


@pytest.mark.parametrize(
    "data",
    [
        HOUSE.encode(),
        HOUSE.replace("\n", "\r\n").encode("utf-8-sig"),
        HOUSE.replace("60", "۶۰").encode("utf-16"),
        HOUSE.replace("upper_", "Upper ").replace("free-joker", "Free Joker").encode(),
        HOUSE.replace("[ones, fives, sixes, yatzy]", "Yahtzee, Aces, 5s, Sixes").encode(),
        HOUSE.replace("free-joker", "no-joker\njoker: Free\nname: ours\nversion: 1").encode(),
    ],
)
def test_house_rules__read_as_people_type_them(data):
    Path("house.yaml").write_bytes(data)
    rules = Rules.named("house.yaml")
    assert rules == Rules(("ones", "fives", "sixes", "yatzy"), "american", 60, 50, 100, "free")
    assert Rules.from_stored(rules.stored()) == rules == eval(repr(rules))


@pytest.mark.parametrize(
    ("house", "same"),
    [
        ({"points": {"full_house": 25, "chance": "sum", "4 of a kind": "sum"}}, "forced-joker"),
        ({"extends": "yacht", "points": {}}, "yacht"),
        ({"extends": "scandinavian", "points": {"small_straight": "sum"}}, "scandinavian"),
        (
            {"extends": "no-bonus", "boxes": SETS["yacht"]["boxes"][::-1], "name": "ours"}
            | {"Points": {"Lg. Straight": 30.0, "small-straight": "۱۵", "Full House": " SUM"}},
            "yacht",
        ),
        (
            {"extends": "yacht", "boxes": ["full_house", "chance"], "points": {"full_house": 25}},
            {"boxes": ["full_house", "chance"]},
        ),
    ],
)
def test_points__give_one_game_one_form(house, same):
    assert Rules.named(house) is Rules.named(same)


def test_points__add_to_those_of_the_set_and_tell_rules_apart():
    rules = Rules.named({"extends": "yacht", "name": "ours", "points": {"small_straight": 16}})
    assert rules.stored()["points"] == SETS["yacht"]["points"] | {"small_straight": 16}
    assert pickle.loads(pickle.dumps(rules)) == rules == eval(repr(rules))
    with pytest.raises(YatzyError, match=r"\(with points small_straight=15\), not"):
        rules.require(Rules.named("yacht"), "the robot")


def test_house_rules__that_took_the_name_yacht_before_it_was_ours_still_open():
    rules = Rules.from_stored(SETS["no-bonus"] | {"name": "Yacht", "upper_bonus": 0})
    assert (rules.name, rules.n_boxes) == ("Yacht", 13)


@pytest.mark.parametrize("name", HOUSES)
def test_house_rules__are_stored_whole(name):
    stored = Position("12345", rules=HOUSES[name]).to_dict()["rules"]
    assert stored.items() >= {k: v for k, v in HOUSES[name].items() if k != "extends"}.items()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("extends: scandinavain", "did you mean 'scandinavian'"),
        ("extends: house.yaml", "unknown rules"),
        ("uper_bonus: 3", "did you mean 'upper_bonus'"),
        ("upper_bonus: -1", "from 0 to 500"),
        ("upper_bonus: lots", "whole number"),
        ("upper_bonus:", "has no value"),
        ("upper_goal: 200", "from 1 to 105"),
        ("joker: wild", "'none' or 'free' or 'forced'"),
        ("boxes: []", "at least one"),
        ("boxes: [ones, aces]", "ones twice"),
        ("boxes: [sevens]", "unknown box 'sevens': choose from"),
        ("boxes: [ones]\njoker: free", "joker needs the yatzy box"),
        ("boxes: [ones]\nupper_bonus: 5", "total at most 5"),
        ("points: {chance: 0}", "from 1 to 50, or sum"),
        ("points: {chance: 51}", "from 1 to 50, or sum"),
        ("points: {chance: 2.5}", "from 1 to 50, or sum"),
        ("points: {chance: true}", "from 1 to 50, or sum"),
        ("points: {chance: }", "from 1 to 50, or sum"),
        ("points: {chance:20}", "a space after each colon"),
        ("points: [chance, 20]", "must be like"),
        ("points: {sixes: 30}", "cannot change sixes: give them only for lower boxes"),
        ("points: {Yahtzee: 40}", "cannot change yatzy"),
        ("points: {house: 20, full_house: 30}", "full_house twice"),
        ("points: {ful_house: 20}", "did you mean 'full_house'"),
        (
            "extends: yacht\npoints: {3 of a kind: sum}",
            "three_of_a_kind, which the card lacks: add",
        ),
        ("extends: yacht\nname: yacht\nupper_bonus: 0", "that of other rules"),
        ("version: 2", "upgrade"),
        ("joker: free\njoker: none", "duplicate key"),
        ("- ones", "must be an object"),
        ("", "is empty"),
        ("name: Scandinavian", "that of other rules"),
        pytest.param("#" * 20_000, "limit", id="large"),
    ],
)
def test_house_rules__are_refused_with_the_cause(text, words):
    Path("house.yaml").write_text(text)
    with pytest.raises(YatzyError, match=words) as refusal:
        Rules.named("house.yaml")
    assert "house.yaml" in str(refusal.value)


def test_stored_rules__never_open_a_file():
    Path("house.yaml").write_text(HOUSE)
    with pytest.raises(YatzyError, match="unknown rules"):
        Position.from_dict({"dice": "12345", "rolls_left": 0, "rules": "house.yaml"})


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (
            lambda: Games(1).set_position(Position("12345", rules="no-bonus")),
            "no-bonus, not forced",
        ),
        (lambda: Games(1, start_card=Card(rules="no-joker")), "no-joker, not forced-joker"),
        (lambda: Position.from_row(Games(1, rules="scandinavian").rows()[0]), "'scandinavian'"),
        (lambda: Card.from_dict({"three_of_a_kind": 8}, "yacht"), "yacht have no three.*chance$"),
        (lambda: Card.from_dict({"one_pair": 8}), "forced-joker have no one_pair"),
        (lambda: Card.from_dict({"yatzy": 50, "yatzy_bonuses": 1}, "no-bonus"), "no yatzy_bonuses"),
        (lambda: Card.from_dict({"small_straight": 30}, "scandinavian"), "it holds 0, 15"),
    ],
)
def test_other_rules__are_refused_by_name(misuse, words):
    with pytest.raises(YatzyError, match=words):
        misuse()
