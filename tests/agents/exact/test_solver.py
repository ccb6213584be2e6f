import numpy as np
import pytest

from tests.support.plain_rules import HOUSES
from tests.support.samples import sample_rows
from yatzy_agents import evaluate, hint, load, solve
from yatzy_agents.exact import cache, moments, states
from yatzy_agents.exact.solver import Solution, solution
from yatzy_env import BOXES, ROLL_CHANCES, ROLLS, Position, action_masks


def test_solve__finds_the_known_optimum_on_any_number_of_threads():
    assert solve().expected_score == pytest.approx(254.58772873, abs=1e-8)
    assert (solve(threads=1).values == solve(threads=3).values).all()
    assert states.space_of().reachable.sum() == 536_448


def test_hint__gives_the_known_first_roll():
    moves = hint(Position("11666"))["moves"]
    totals = {str(entry["move"]): round(entry["expected_total"], 3) for entry in moves}
    assert moves[0]["move"] == {"keep": [6, 6, 6]}
    assert totals["{'keep': [6, 6, 6]}"] == 265.113
    assert totals["{'keep': [1, 6, 6, 6]}"] == 261.275
    assert totals["{'score': 'full_house'}"] == 253.909
    assert len(moves) == 3 * 4 - 1 + len(BOXES)


def test_distribution__has_the_published_figures():
    chances = solution().distribution()
    totals = np.arange(len(chances))
    mean = chances @ totals
    assert chances.sum() == pytest.approx(1, abs=1e-12)
    assert mean == pytest.approx(254.58772873, abs=1e-8)
    assert np.sqrt(chances @ (totals - mean) ** 2) == pytest.approx(59.6079, abs=5e-4)
    assert [round(100 * chances[least:].sum(), 2) for least in (200, 250, 300)] == [
        86.36,
        48.37,
        14.33,
    ]
    assert np.flatnonzero(chances).max() == 1575
    draws = chances @ chances
    assert (round(100 * draws, 3), round(50 * (1 - draws), 3)) == (0.677, 49.661)
    start = moments.optimal_figures()[states.START]
    assert start[moments.THIRD] == pytest.approx(chances @ (totals - mean) ** 3, rel=1e-6)
    assert start[[moments.UPPER_BONUS, moments.YATZY]] == pytest.approx([0.6812, 0.3374], abs=5e-5)


def test_exact_figures__of_a_poor_guide_match_its_play():
    rules = HOUSES["short"]
    guide = Solution(solution(rules).values * 0.3, rules)

    class Myopic:
        def act(self, rows):
            return guide.action_values(rows).argmax(1)

    exact = moments.exact_figures(guide.values, rules=rules)[states.START, moments.MEAN]
    played = evaluate(Myopic(), 2000, 0, rules=rules).adjusted
    assert abs(exact - played.mean) < 4 * played.error < solution(rules).expected_score - exact


def test_expected_totals__are_the_mean_over_the_first_roll():
    rows = np.array([Position(dice, 2, {"sixes": 24, "yatzy": 50}).to_row() for dice in ROLLS])
    before = ROLL_CHANCES[0] @ solution().action_values(rows).max(1)
    assert solution().expected_totals(rows) == pytest.approx(before)


def test_optimal__stays_within_the_mask():
    rows = sample_rows(2)
    assert action_masks(rows)[range(len(rows)), load("optimal").act(rows)].all()


@pytest.mark.parametrize("damage", ["cut", "flipped", "empty", "other rules"])
def test_cache__is_rebuilt_when_it_cannot_be_trusted(tmp_path, monkeypatch, damage):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    table, path = np.arange(1000.0), tmp_path / "table.npz"
    cache.cached("table", lambda: table)
    assert (cache.cached("table", lambda: table * 2) == table).all()
    data = path.read_bytes()
    if damage == "other rules":
        monkeypatch.setattr(cache, "kernel_digest", lambda _: "changed")
    else:
        path.write_bytes(
            {"cut": data[:4000], "flipped": data[:4000] + b"?" + data[4001:], "empty": b""}[damage]
        )
    assert (cache.cached("table", lambda: table * 3) == table * 3).all()
