"""The formulas of docs/formulas.md, written out again here, give the figures that are reported."""

import math
import re

import numpy as np
import pytest
from scipy import stats

from tests.support.commands import ROOT
from yatzy_agents import duel, evaluate, load, tournament
from yatzy_agents.exact.solver import solution
from yatzy_agents.stats.intervals import Mean, difference_interval
from yatzy_agents.stats.sequential import SequentialTest
from yatzy_env import KEEPS, ROLL_CHANCES, ROLLS, action_masks

Z = stats.norm.ppf(0.975)


def widened(m, s, n, big_n, low, high, reach=math.inf):
    h = stats.t.ppf(0.975, n - 1) * s / math.sqrt(n)
    u = Z**2 / (big_n + Z**2) * min(1, 1500 / big_n)
    m = np.clip(m, low, high)
    a, b = u / 2 * min(m - low, reach), u / 2 * min(high - m, reach)
    return np.clip([m - a - math.hypot(h, a), m + b + math.hypot(h, b)], low, high)


def interval_of(samples, games_each, *bounds):
    n = len(samples)
    ends = widened(np.mean(samples), np.std(samples, ddof=1), n, n * games_each, *bounds)
    return pytest.approx(ends, abs=1e-3 * np.ptp(ends))


def wilson(p, n, sign):
    w = Z**2 / n
    return (p + w / 2 + sign * math.sqrt(w * (p * (1 - p) + w / 4))) / (1 + w)


@pytest.mark.parametrize("n", [40, 2000])
def test_solo__luck_and_intervals(n):
    heuristic, solved, costs, batches = load("heuristic"), solution(), [], []

    class Watched:
        def act(self, rows):
            q, actions = solved.action_values(rows), heuristic.act(rows)
            costs.extend(q.max(1) - q[np.arange(len(rows)), actions])
            return actions

    told = evaluate(Watched(), n, 1, on_batch=batches.append).to_dict()
    assert told["adjusted_mean"] == pytest.approx(solved.expected_score - sum(costs) / n)
    y = np.concatenate([batch.adjusted for batch in batches])
    totals = np.concatenate([batch.cards["total"] for batch in batches])
    assert told["adjusted_ci95"] == interval_of(y, 1, 0, solved.expected_score)
    assert told["ci95"] == interval_of(totals, 1, 0, 1575, 50)
    k = told["yatzy_rate"] * n
    ends = [wilson((k + sign / 2) / n, n, sign) for sign in (-1, 1)]
    assert told["yatzy_ci95"] == pytest.approx(ends)


def test_worked_example__is_what_the_formula_gives():
    page = (ROOT / "docs/formulas.md").read_text()
    ends = map(float, re.search(r"widened one is ([\d.]+) to (\d+\.\d+)", page).groups())
    assert widened(250, 4, 1000, 1000, 0, 254.59) == pytest.approx(list(ends), abs=0.005)


def first_seats_luck(record, robot):
    luck, keep = 0, ()
    for step, position in zip(record.steps, record.replay().positions, strict=True):
        chances = ROLL_CHANCES[KEEPS.index(keep)]
        rows = np.tile(position.to_row(), (len(ROLLS), 1))
        rows[:, :5] = ROLLS
        worth = np.where(action_masks(rows), robot.win_chances(rows), 0).max(1)
        luck += (worth[ROLLS.index(position.dice)] - chances @ worth) * (1 - 2 * step.seat)
        keep = step.move.keep or ()
    return luck


def test_duel__luck_and_intervals():
    batches = []
    told = duel("beginner", "optimal", 80, 1, recorded_games=1, on_batch=batches.append).to_dict()
    (batch,) = batches
    own = first_seats_luck(batch.records[0], load("robot"))
    assert batch.unscaled_luck[0, 0] == pytest.approx(own, abs=1e-3)

    x, r, beta = batch.unscaled_luck.mean(1), batch.results.mean(1), np.empty(40)
    for half in (0, 1):
        centred = x[half::2] - x[half::2].mean()
        beta[1 - half :: 2] = (1 / 4 + centred @ r[half::2]) / (1 / 4 + centred @ centred)
    assert 0 < beta.min() < 1
    y = r - beta.clip(0, 1) * x
    assert (told["win_share"], told["plain_win_share"]) == pytest.approx((y.mean(), r.mean()))
    assert told["ci95"] == interval_of(y, 2, 0, 1)
    assert told["plain_ci95"] == interval_of(r, 1, 0, 1)
    first_seat = batch.results[:, 0] - beta.clip(0, 1) * batch.unscaled_luck[:, 0]
    assert told["by_seat"][0]["ci95"] == interval_of(first_seat, 1, 0, 1)
    assert told["plain_games_for_same_interval"] == round(batch.results.var() * 40 / y.var(ddof=1))


def test_difference__is_welchs():
    first, second = [250.1, 251.7, 249.0], [247.2, 248.9, 246.1, 249.5]
    welch = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert difference_interval(first, second) == pytest.approx(list(welch), abs=0.01)


@pytest.mark.parametrize(("share_of_bound", "named"), [(1.01, 0), (0.99, None), (-1.01, 1)])
def test_sequential_test__stops_at_its_bound(share_of_bound, named):
    delta, alpha, noise = 0.01, 0.1, np.tile([-0.1, 0.1], 100)
    bound = math.log((1 - alpha) / alpha) * (noise.var(ddof=1) + delta) / (2 * delta * len(noise))
    y = 0.5 + share_of_bound * bound + noise
    assert SequentialTest(delta, alpha).stronger(Mean().add(y)) == named


def test_ratings__solve_their_equation():
    told = tournament(["heuristic", "optimal", "medium"], 40, 1).to_dict()
    elo = {entry["agent"]: entry["elo"] for entry in told["ratings"]}
    assert sum(elo.values()) == pytest.approx(0, abs=1e-6)
    for i, duels in told["cross_table"].items():
        expected = sum(1 / (1 + 10 ** ((elo[j] - elo[i]) / 400)) for j in duels)
        assert sum(each["win_share"] for each in duels.values()) == pytest.approx(expected)
