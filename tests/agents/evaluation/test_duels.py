import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import refusal, yatzy, yatzy_json
from yatzy_agents import duel, load, tournament
from yatzy_agents.evaluation.luck import Luck
from yatzy_agents.evaluation.tournaments import Tournament
from yatzy_agents.stats.intervals import Mean, Share
from yatzy_agents.stats.ratings import fit_elo
from yatzy_agents.stats.sequential import DEALS_PER_LOOK, SequentialTest
from yatzy_env import KEEPS, ROLL_CHANCES, ROLLS, Games, Move, Position, YatzyError


def test_luck__averages_exactly_zero_over_all_rolls():
    cards = {"ones": 2, "yatzy": 50}, {"sixes": 24, "chance": 20, "fours": 12}
    everyone = np.arange(len(ROLLS))
    games, luck = (
        Games.from_rows([Position(dice, 2, *cards).to_row() for dice in ROLLS]),
        Luck(load("robot"), len(ROLLS)),
    )
    luck.note(games, everyone, np.zeros(len(ROLLS), int))
    assert luck.first_seat.std() > 0.005
    assert ROLL_CHANCES[0] @ luck.first_seat == pytest.approx(0, abs=1e-6)

    games, luck = (
        Games.from_rows([Position("33356", 2, *cards).to_row()] * len(ROLLS)),
        Luck(load("robot"), len(ROLLS)),
    )
    twins = np.full(len(ROLLS), 0b00110)
    assert games.position().move(twins[0]) == Move(keep=(3, 3))
    luck.note(games, everyone, twins)
    before = luck.first_seat.copy()
    games.step(twins)
    games.show_dice(ROLLS)
    luck.note(games, everyone, twins)
    assert ROLL_CHANCES[KEEPS.index((3, 3))] @ (luck.first_seat - before) == pytest.approx(
        0, abs=1e-6
    )


def test_duel__agrees_with_plain_play_in_a_fortieth_of_the_games():
    result = duel("ppo", "optimal", 600, seed=1)
    assert result.adjusted.mean == pytest.approx(0.497, abs=0.006)
    assert result.to_dict()["plain_games_for_same_interval"] > 40 * 600

    games, agents = Games(20_000, 2, seed=2), (load("heuristic"), load("optimal"))
    while len(live := np.flatnonzero(~games.done)):
        movers = (games.seat[live] + live) % 2
        for index, agent in enumerate(agents):
            games.step(agent.act(games.rows(live[movers == index])), which=live[movers == index])
    leads = -np.diff(games.totals)[:, 0] * (1 - 2 * (np.arange(20_000) % 2))
    plain, adjusted = (
        Mean().add((np.sign(leads) + 1) / 2),
        duel("heuristic", "optimal", 600).adjusted,
    )
    assert abs(plain.mean - adjusted.mean) < 3 * np.hypot(plain.error, adjusted.error)


def test_duel__is_symmetric():
    there, back = (
        duel(*pair, 41).to_dict() for pair in (("ppo", "heuristic"), ("heuristic", "ppo"))
    )
    assert there["games"] == 42
    assert there["win_share"] + back["win_share"] == pytest.approx(1, abs=1e-6)
    assert (there["wins"], there["mean_totals"]) == (back["losses"], back["mean_totals"][::-1])
    assert duel("greedy", "greedy", 20).to_dict()["ci95"] == pytest.approx([0.5, 0.5])


def test_duel__claims_no_certainty_from_a_clean_sweep():
    data = duel("optimal", "random", 10).to_dict()
    assert (data["wins"], data["plain_ci95"]) == (10, pytest.approx([0.5655, 1], abs=1e-4))
    assert data["ci95"][0] < 0.025 ** (1 / 10) + 0.04  # near the exact bound for ten of ten


@pytest.mark.parametrize(
    ("pair", "share"), [(("random", "optimal"), 0), (("optimal", "random"), 1)]
)
def test_duel__shows_only_shares_where_luck_overshoots(pair, share):
    result = duel(*pair, 20, seed=1)  # the samples average 0.008 beyond the share
    data = result.to_dict()
    told = [data, *data["by_seat"], {"win_share": share, "ci95": data["plain_ci95"]}]
    for mean, each in zip((result.adjusted, *result.by_seat, result.plain), told, strict=True):
        low, high = mean.ci95
        assert 0 <= low <= mean.mean == share <= high <= 1
        assert (mean.mean, [low, high]) == (each["win_share"], each["ci95"])


def test_share__is_not_biased_by_a_batch_that_was_clipped():
    share = Share().add(np.array([-0.3, -0.1]))
    assert share.mean == 0
    samples = np.array([-0.3, -0.1, 0.5, 0.3])
    assert (share.add(samples[2:]).mean, share.variance) == pytest.approx(
        (0.1, samples.var(ddof=1))
    )


def test_duel__adds_little_noise_where_the_dice_decide_little():
    low, high = duel("optimal", "random", 600).adjusted.ci95
    assert 0.992 < low < high <= 1


@pytest.mark.parametrize(("noise", "thrown"), [(0.05, 0), (0.01, 0.024), (0, 0.04)])
def test_sequential_test__errs_no_more_than_it_states(noise, thrown):
    rng, test, wrong = np.random.default_rng(0), SequentialTest(), 0
    for _ in range(2000):
        shares = Mean()
        while (stronger := test.stronger(shares)) is None:
            lost = 0.5 * ((rng.random(DEALS_PER_LOOK) < thrown) - thrown)
            shares.add(rng.normal(0.495, noise, DEALS_PER_LOOK) - lost)
        wrong += 1 - stronger
    assert wrong / 2000 <= 0.05


def test_duel__has_no_interval_of_no_width_unless_it_is_exact():
    data = duel("value", "optimal", 10).to_dict()
    for low, high in (data["ci95"], data["plain_ci95"]):
        assert low < 0.45 < 0.55 < high


def test_ratings__leave_room_for_an_agent_that_never_wins():
    *_, last = tournament(["optimal", "heuristic", "random"], 10).ratings()
    assert last["ci95"][0] < last["elo"] - 500


def test_ratings__refuse_groups_that_no_duel_connects():
    duels = [duel((a, "greedy"), (b, "random"), 4) for a, b in ("ab", "cd")]
    with pytest.raises(YatzyError, match="no duel connects a, b with c, d"):
        Tournament(0, duels).ratings()


def test_duel__stops_when_the_answer_is_known():
    data = yatzy_json("duel", "heuristic", "optimal", "--sequential")
    assert (data["sequential"]["stronger"], data["games"]) == ("optimal", 200)
    assert "error_rate" in refusal("duel", "greedy", "random", "--sequential", "--error-rate", 0.7)


def test_elo__recovers_known_ratings():
    elo, pairs = (
        np.array([300.0, 0, -100, -200]),
        np.array([(a, b) for a in range(4) for b in range(a)]),
    )
    shares = 1 / (1 + 10 ** ((elo[pairs[:, 1]] - elo[pairs[:, 0]]) / 400))
    assert fit_elo(pairs, shares) == pytest.approx(elo, abs=1e-3)


def test_tournament__rates_and_keeps_its_results_when_a_bot_fails():
    Path("broken.py").write_text("class Bot:\n    def act(self, rows): raise KeyError('oops')")
    done = yatzy(
        "tournament",
        "greedy",
        "optimal",
        "broken:Bot",
        "heuristic",
        "random",
        "--games",
        60,
        "--seed",
        0,
        "--json",
    )
    data = json.loads(done.stdout)
    assert done.returncode == 1
    assert "broken:Bot raised KeyError" in done.stderr
    assert [entry["agent"] for entry in data["ratings"]] == [
        "optimal",
        "heuristic",
        "greedy",
        "random",
    ]
    assert all(entry["ci95"][0] < entry["elo"] < entry["ci95"][1] for entry in data["ratings"])
    table = data["cross_table"]
    assert table["optimal"]["heuristic"]["win_share"] + table["heuristic"]["optimal"][
        "win_share"
    ] == pytest.approx(1)
    assert "2 to 64 agents" in refusal("tournament", "greedy")
