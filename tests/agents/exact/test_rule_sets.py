import functools
import itertools

import numpy as np
import pytest
import yatzy_solver

from tests.support import plain_rules
from tests.support.plain_rules import HOUSES
from tests.support.samples import sample_rows
from yatzy_agents.exact import moments
from yatzy_agents.exact.solver import solution
from yatzy_agents.exact.spread import SpreadEstimator
from yatzy_agents.exact.states import MOST_OUTCOMES, START, space_of, unpack
from yatzy_env import ROLL_CHANCES, ROLLS, Position, action_masks
from yatzy_env.rules.rows import read_turns

#: As yatzy-solver finds them, and YachtLab the last.
OPTIMA = {
    "forced-joker": 254.58772873,
    "free-joker": 254.5896095,
    "no-joker": 253.9702412,
    "no-bonus": 245.8707745,
    "scandinavian": 248.4399894,
    "yacht": 191.760879752,
}


def test_solve__agrees_with_yatzy_solver_in_every_state():
    name, variant = "forced-joker", yatzy_solver.Variant("american+forced-joker")
    solved, peer = solution(name), yatzy_solver.Solver.build(variant)
    every = np.flatnonzero(space_of(name).reachable)
    filled, upper, armed = unpack(solved.rules, every)
    theirs = peer.state_values(filled.astype("uint32"), upper.astype("uint16"), armed.astype(bool))
    np.testing.assert_allclose(solved.values[every], theirs, rtol=0, atol=1e-9)

    rows = sample_rows(1, games=20, rules=name)
    turns = read_turns(rows, name)
    _, theirs, counts = peer.option_values_batch(
        turns.filled.astype(np.uint32),
        turns.upper.astype(np.uint16),
        turns.armed.astype(bool),
        rows[:, :5].astype(np.uint8),
        turns.rolls_left.astype(np.uint8),
    )
    ours = solved.action_values(rows) - turns.total[:, None]
    for own, mask, other, count in zip(ours, action_masks(rows, name), theirs, counts, strict=True):
        assert sorted(own[mask]) == pytest.approx(sorted(other[:count]), abs=1e-9)


def best_turn(worth_of_dice):
    """The worth of a turn, by plain recursion."""

    @functools.cache
    def of_dice(dice, rolls_left):
        keeps = {keep for size in range(5) for keep in itertools.combinations(dice, size)}
        return max([worth_of_dice(dice), *(of_keep(k, rolls_left) for k in keeps if rolls_left)])

    @functools.cache
    def of_keep(keep, rolls_left):
        if len(keep) == 5:
            return of_dice(keep, rolls_left - 1)
        return sum(of_keep(tuple(sorted((*keep, face))), rolls_left) for face in range(1, 7)) / 6

    return of_keep((), 3)


@pytest.mark.parametrize("name", OPTIMA)
def test_solve__finds_the_known_optimum_and_each_card_is_worth_its_best_turn(name):
    assert solution(name).expected_score == pytest.approx(OPTIMA[name], abs=1e-6)
    assert_cards_are_worth_their_best_turns(plain_rules.SETS[name])


def test_solve__has_room_for_the_rules_with_the_most_outcomes():
    boxes = plain_rules.UPPER + plain_rules.NORDIC_LOWER
    plain = plain_rules.SETS["no-bonus"] | {"boxes": boxes, "upper_goal": 1}
    plain["points"] = dict.fromkeys(boxes[6:-1], "sum")
    assert len(space_of(plain).outcomes) == MOST_OUTCOMES
    assert_cards_are_worth_their_best_turns(plain)


def assert_cards_are_worth_their_best_turns(plain):
    solved = solution(plain)
    worth = functools.cache(lambda boxes: solved.expected_total(dict(boxes)))

    def scoring(card, dice):
        boxes = plain_rules.legal_boxes(dice, card, plain)
        return max(worth(tuple(plain_rules.scored(dice, b, card, plain).items())) for b in boxes)

    rows = sample_rows(1, games=6, rules=plain)
    for row in rows[:: len(rows) // 12]:
        card = Position.from_row(row, plain).card.to_dict()
        expected = best_turn(functools.cache(functools.partial(scoring, card)))
        assert solved.expected_total(card) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "plain",
    [
        HOUSES["short"] | {"boxes": ["sixes", "two_pairs", "yatzy"]},
        HOUSES["no-upper"],
        HOUSES["one-box"],
        plain_rules.FORCED
        | {"boxes": ["full_house", "large_straight", "yatzy"], "upper_bonus": 0}
        | {"points": {"full_house": "sum", "large_straight": 50}},
        HOUSES["no-upper"] | {"joker": "free", "points": {"small_straight": "sum", "chance": 1}},
        plain_rules.SETS["scandinavian"]
        | {"boxes": ["one_pair", "two_pairs", "three_of_a_kind"], "upper_bonus": 0}
        | {"points": {"one_pair": 3, "two_pairs": "sum", "three_of_a_kind": 41}},
    ],
)
def test_solve__agrees_with_a_brute_force_under_house_rules(plain):
    @functools.cache
    def to_come(boxes):
        card = dict(boxes)

        @functools.cache
        def scoring(dice):
            cards = [
                plain_rules.scored(dice, box, card, plain)
                for box in plain_rules.legal_boxes(dice, card, plain)
            ]
            gains = [plain_rules.total(c, plain) - plain_rules.total(card, plain) for c in cards]
            return max(
                gain + to_come(what_matters(c)) for gain, c in zip(gains, cards, strict=True)
            )

        return 0 if len(card) == len(plain["boxes"]) else best_turn(scoring)

    def what_matters(card):
        kept = [*plain_rules.UPPER, "yatzy"]
        return tuple((box, card[box] * (box in kept)) for box in plain["boxes"] if box in card)

    solved = solution(plain)
    assert solved.expected_score == pytest.approx(to_come(()), abs=1e-9)
    chances, figures = solved.distribution(), moments.optimal_figures(plain)[START]
    mean = chances @ np.arange(len(chances))
    assert mean == pytest.approx(solved.expected_score)
    assert chances @ (np.arange(len(chances)) - mean) ** 2 == pytest.approx(
        figures[moments.VARIANCE], rel=1e-5
    )


def test_merged_figures__equal_those_of_every_state():
    rules = HOUSES["short"] | {
        "boxes": ["ones", "fours", "fives", "sixes", "yatzy"],
        "upper_goal": 45,
    }
    plain = moments.exact_figures(solution(rules).values, rules=rules)
    np.testing.assert_allclose(moments.optimal_figures(rules), plain, rtol=1e-5, atol=1e-5)


def test_spread_estimator__is_exact_on_the_last_turn_and_averages_over_the_first_roll():
    plain, estimator = HOUSES["no-upper"], SpreadEstimator(HOUSES["no-upper"])
    own, other = {"small_straight": 0, "yatzy": 0}, {"small_straight": 15, "yatzy": 0, "chance": 9}
    rows = np.array([Position(dice, 2, own, other, plain).to_row() for dice in ROLLS])
    wins = ROLL_CHANCES[0] @ estimator.win_chances(rows).max(1)
    assert wins == pytest.approx(best_turn(lambda dice: (sum(dice) > 24) + (sum(dice) == 24) / 2))
    rows[:, 5] = 3
    assert estimator.win_chances(rows[:1])[0, 0] == pytest.approx(wins)
    assert not estimator.win_chances(sample_rows(1, 2, rules=plain)).any()
