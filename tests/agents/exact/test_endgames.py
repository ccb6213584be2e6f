"""The two-player solver, against a brute force that shares no code with it."""

import functools
import itertools
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
import pytest

from tests.support import plain_rules
from tests.support.commands import refusal, yatzy, yatzy_json
from tests.support.samples import card_without, sample_rows
from yatzy_agents import duel, evaluate_endgame, exact_win_chances, hint, load, review
from yatzy_agents.exact import endgames
from yatzy_env import BOXES, Position, Rules, YatzyError

THREE_ROUNDS = {box: 0 for box in BOXES if box not in ("sixes", "full_house", "chance")}


def brute_force(rules):
    """The worth of a keep, and of a card that has just been scored, for the one who moves."""

    @functools.cache
    def of_scored(own, other):
        if all(box in dict(other) for box in rules["boxes"]):
            lead = plain_rules.total(dict(own), rules) - plain_rules.total(dict(other), rules)
            return (lead > 0) + (lead == 0) / 2
        return 1 - of_turn(other, own)((), 3)

    def of_turn(own, other):
        @functools.cache
        def of_keep(keep, rolls):
            if len(keep) < 5:
                return sum(of_keep(tuple(sorted((*keep, face))), rolls) for face in range(1, 7)) / 6
            kept = {each for size in range(5) for each in itertools.combinations(keep, size)}
            again = [of_keep(each, rolls - 1) for each in kept] if rolls > 1 else []
            return max([*again, *(of_scored(card, other) for card in scorings(own, keep))])

        return of_keep

    @functools.cache
    def scorings(own, dice):
        boxes = plain_rules.legal_boxes(dice, dict(own), rules)
        return [frozenset(plain_rules.scored(dice, box, dict(own), rules).items()) for box in boxes]

    return of_turn, of_scored


TINY = plain_rules.FORCED | {"boxes": ["twos", "full_house", "yatzy"], "upper_goal": 6}
TINY |= {"upper_bonus": 17, "yatzy_bonus": 40}
UPPER = {"fours": 16, "fives": 20, "sixes": 18}
NORDIC = dict.fromkeys(plain_rules.NORDIC["boxes"], 0) | {"chance": 5}


@pytest.mark.parametrize(
    ("rules", "card", "other"),
    [
        (TINY, {"full_house": 25}, {"twos": 8}),
        (TINY | {"joker": "free"}, {"yatzy": 50}, {"twos": 8}),
        (
            plain_rules.FORCED,
            card_without("threes", "large_straight", **UPPER),
            card_without("yatzy", "small_straight", **UPPER, chance=20),
        ),
        (
            plain_rules.NORDIC,
            {box: held for box, held in NORDIC.items() if box not in ("two_pairs", "ones")},
            {box: held for box, held in NORDIC.items() if box != "large_straight"},
        ),
    ],
)
def test_exact_win_chances__are_those_of_a_brute_force(rules, card, other):
    of_turn, of_scored = brute_force(rules)
    own, theirs = frozenset(card.items()), frozenset(other.items())
    of_keep, found = of_turn(own, theirs), []
    for dice, left in itertools.product(("22222", "12233", "33344", "23456"), range(3)):
        position = Position(dice, left, card, other, Rules.named(rules))
        chances = exact_win_chances([position.to_row()], rules)[0]
        for move in position.legal_moves():
            if move.score:
                scored = plain_rules.scored(position.dice, move.score, card, rules)
                expected = of_scored(frozenset(scored.items()), theirs)
            else:
                expected = of_keep(move.keep, left)
            found.append(chances[position.action(move)])
            assert found[-1] == pytest.approx(expected, abs=1e-11)
        assert np.isinf(chances[31:]).sum() == len(rules["boxes"]) - len(position.gains())
        assert np.isinf(chances[:31]).all() == (left == 0)
    assert np.ptp(found) > 0.1


def test_endgame__is_solved_once_for_a_game_and_gives_the_same_in_any_order():
    rows = sample_rows(2, games=1)
    rows = rows[endgames.is_within(rows, 3)]
    endgames.forget()
    with mock.patch.object(endgames, "Endgame", wraps=endgames.Endgame) as solving:
        whole = exact_win_chances(rows)
    assert solving.call_count == 1
    endgames.forget()
    assert exact_win_chances(rows[::-1])[::-1] == pytest.approx(whole, abs=1e-12)


def test_endgames__are_forgotten_once_they_take_too_much_room(monkeypatch):
    def solves(leads):
        endgames.forget()
        with mock.patch.object(endgames, "Endgame", wraps=endgames.Endgame) as solving:
            for box, lead in zip(("ones", "twos", "ones"), leads, strict=True):
                cards = card_without(box, chance=lead), card_without(box)
                exact_win_chances([Position("11666", 2, *cards).to_row()])
        return solving.call_count

    assert solves((5, 5, 6)) == 2
    monkeypatch.setattr(endgames, "_KEPT_BYTES", 1)
    assert solves((5, 5, 6)) == 3


@pytest.mark.parametrize(
    ("position", "words"),
    [
        (Position("11666", 2, {}, {}), r"13 and 13 boxes open.* at least [\d,]+ pairs"),
        (Position("11666", 2, THREE_ROUNDS), "needs an opponent"),
    ],
)
def test_exact_win_chances__refuse_what_they_cannot_solve(position, words):
    with pytest.raises(YatzyError, match=words):
        exact_win_chances([position.to_row()])


def test_exact_win_chances__refuse_a_card_that_no_game_reaches():
    rows = np.tile(Position("11666", 2, THREE_ROUNDS, THREE_ROUNDS).to_row(), (2, 1))
    rows[1, 7] = 7
    with pytest.raises(YatzyError, match="row 1: twos cannot hold 7"):
        exact_win_chances(rows)


def test_hints_and_reviews__say_which_chances_are_exact():
    late = Position("11666", 1, THREE_ROUNDS, THREE_ROUNDS)
    answer, exact = hint(late), exact_win_chances([late.to_row()])[0]
    assert answer["win_chance_is_estimate"] is False
    assert [each["win_chance"] for each in answer["moves"]] == [
        exact[late.action(each["move"])] for each in answer["moves"]
    ]
    assert hint(Position("11666", 1, {}, {}))["win_chance_is_estimate"] is True
    batches = []
    duel("heuristic", "ppo", 4, recorded_games=1, on_batch=batches.append)
    decisions = review(batches[0].records[0])["decisions"]
    assert all(each["win_chance_is_exact"] for each in decisions if each["round"] > 10)
    assert not any(each["win_chance_is_exact"] for each in decisions if each["round"] < 9)


def test_master__is_the_robot_and_then_gives_nothing_away():
    rows = sample_rows(2, games=3)
    early = rows[~endgames.is_within(rows, 5)]
    assert (load("master").act(early) == load("robot").act(early)).all()
    assert evaluate_endgame("master", 3, 40).given_away.mean < 1e-11


@pytest.mark.parametrize(
    ("boxes", "seed", "limit"),
    [(4, 0, 10), pytest.param(6, 36, endgames.MOST_PAIRS, marks=pytest.mark.slow)],
)
def test_given_away__is_measured_on_a_deal_beyond_the_usual_limit(boxes, seed, limit, monkeypatch):
    monkeypatch.setattr("yatzy_agents.evaluation.endgames.MOST_PAIRS", limit)
    batches = []
    evaluate_endgame("greedy", boxes, 3, seed, on_batch=batches.append)
    endgames.forget()
    assert np.vstack(batches).shape == (2, 2)
    assert (np.vstack(batches) > 0).all()


def test_given_away__is_refused_at_the_start_if_a_deal_would_not_fit(monkeypatch):
    little = psutil.virtual_memory()._replace(available=500e6)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: little)
    line = refusal("evaluate", "greedy", "--endgame", 6, "--games", 4, "--seed", 36)
    assert "needs 0.8 GB, and 0.5 GB are free: ask for an endgame of 5 boxes" in line


def test_given_away__is_what_an_agent_loses_to_a_perfect_player():
    card = ",".join(f"{box}=0" for box in THREE_ROUNDS)
    data = yatzy_json(
        "evaluate", "heuristic", "--endgame", 3, "--start-card", card, "--games", 2000
    )
    lost = duel("master", "heuristic", 2000, 1, start_card=THREE_ROUNDS).adjusted
    assert data["win_chance_given_away"] > 10 * lost.error
    assert data["win_chance_given_away"] == pytest.approx(lost.mean - 0.5, abs=5 * lost.error)
    assert "1 to 6 boxes" in refusal("evaluate", "robot", "--endgame", 9)
    assert "only 3 boxes" in refusal("evaluate", "robot", "--endgame", 4, "--start-card", card)


def test_given_away__comes_with_that_of_optimal_on_the_same_deals():
    own, robot = (evaluate_endgame(name, 2, 600, 3).to_dict() for name in ("optimal", "robot"))
    assert robot["optimal_given_away"] == own["win_chance_given_away"] > 0
    assert robot["optimal_given_away_ci95"] == own["win_chance_given_away_ci95"]
    gain = own["win_chance_given_away"] - robot["win_chance_given_away"]
    assert robot["gain_over_optimal"] == pytest.approx(gain)
    assert robot["gain_over_optimal_ci95"][0] > own["gain_over_optimal"] == 0
    flags = "--endgame", 2, "--games", 600, "--seed", 3, "--report", "report.html"
    shown = yatzy("evaluate", "robot", *flags).stdout, Path("report.html").read_text()
    assert all(f"{own['win_chance_given_away']:.3%}" in each for each in shown)


def test_given_away__makes_a_seeded_bot_only_for_the_games_that_it_plays():
    made = []

    class Bot:
        def __init__(self, seed):
            made.append(seed)

        def act(self, rows):
            return load("greedy").act(rows)

    evaluate_endgame(Bot, 1, 4, 0)
    for_one_batch = len(made)
    with mock.patch("yatzy_agents.evaluation.endgames._SMALL_BOXES", 0):  # so the deals are sized
        evaluate_endgame(Bot, 1, 4, 0)
    assert len(made) == 2 * for_one_batch
