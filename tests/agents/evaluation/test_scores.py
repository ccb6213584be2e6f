import csv
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from tests.support.commands import refusal, yatzy, yatzy_json
from yatzy_agents import evaluate, hint, load
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.stats.intervals import (
    GuardedMean,
    Mean,
    count_interval,
    share_interval,
    student_t95,
)
from yatzy_env import BOXES, Games


def test_intervals__match_scipy():
    samples = np.random.default_rng(0).exponential(size=100)
    mean = Mean().add(samples[:1]).add(samples[1:40]).add(samples[40:])
    assert mean.ci95 == pytest.approx(stats.ttest_1samp(samples, 0).confidence_interval())
    assert [student_t95(n) for n in range(1, 40)] == pytest.approx(
        stats.t.ppf(0.975, range(1, 40)), rel=1e-3
    )
    assert share_interval(3 / 40, 40) == pytest.approx(
        stats.binomtest(3, 40).proportion_ci(method="wilson")
    )


def test_intervals__cover_the_truth_95_times_in_100():
    """300 evaluations of 100 games each. The plain mean of them all stands in for the truth."""
    runs = []
    whole = evaluate("heuristic", 30_000, workers=Workers(100), on_batch=runs.append)
    assert abs(whole.plain.mean - whole.adjusted.mean) < 3 * whole.plain.error
    for samples in ([run.cards["total"] for run in runs], [run.adjusted for run in runs]):
        intervals = [Mean().add(each).ci95 for each in samples]
        covered = np.mean([low < whole.adjusted.mean < high for low, high in intervals])
        assert 0.91 < covered < 0.985


@pytest.mark.parametrize("games", [10, 100, 1000])
@pytest.mark.parametrize("thrown", [0.004, 0.012, 0.1])
def test_guarded_interval__covers_an_agent_that_seldom_throws_a_game(games, thrown):
    samples = 250 - 200 * (np.random.default_rng(0).random((1000, games)) < thrown)
    intervals = [GuardedMean(highest=254).add(each).ci95 for each in samples]
    assert np.mean([low <= 250 - 200 * thrown <= high for low, high in intervals]) >= 0.93


def test_count_interval__covers_every_rate():
    for count in (10, 100):
        hits = np.arange(count + 1)
        low, high = np.array([count_interval(k, count) for k in hits]).T
        for rate in np.linspace(0.0005, 0.9995, 400):
            assert stats.binom.pmf(hits, count, rate) @ ((low <= rate) & (rate <= high)) > 0.94


def test_evaluate__gives_an_agent_that_draws_its_moves_a_seed_in_each_game():
    card = dict.fromkeys(BOXES[:-2], 0)  # with few positions, one seed's habits show plainly
    games, rng = Games(200_000, start_card=card), np.random.default_rng(0)
    while not games.done.all():
        games.step((games.masks() * (1 + rng.random((len(games), 44)))).argmax(1))
    uniform = games.totals.mean()
    named, objects = (
        [evaluate(make(seed), 10_000, seed, start_card=card).adjusted for seed in range(8)]
        for make in (lambda seed: "random", lambda seed: load("random", seed))
    )
    assert max(abs(each.mean - uniform) / each.error for each in named) < 3.5
    assert max(abs(each.mean - uniform) / each.error for each in objects) < 3.5


def test_level__is_measured_alike_by_name_as_an_object_and_from_a_users_file():
    Path("mine.py").write_text("from yatzy_agents import load\nbot = load('easy', seed=3)")
    game = {"games": 200, "seed": 3, "start_card": dict.fromkeys(BOXES[:-2], 0)}
    means = [evaluate(each, **game).plain.mean for each in ("easy", load("easy", 3), "mine.py")]
    assert means == pytest.approx([means[0]] * 3, abs=1e-9)


def test_evaluate__accounts_for_every_lost_point():
    data = yatzy_json("evaluate", "heuristic", "--games", 500, "--csv", "games.csv")
    lost = data["optimum"] - data["adjusted_mean"]
    for parts in (
        data["loss_by_round"],
        data["loss_by_box"].values(),
        data["loss_by_kind"].values(),
    ):
        assert sum(parts) == pytest.approx(lost)
    worst = data["costliest"][0]
    moves = hint(worst["position"])["moves"]
    assert moves[0]["move"] == worst["better"]
    assert next(m["cost"] for m in moves if m["move"] == worst["played"]) == pytest.approx(
        worst["cost"]
    )
    games = list(csv.DictReader(Path("games.csv").read_text().splitlines()))
    assert np.mean([int(game["total"]) for game in games]) == pytest.approx(data["mean"])
    assert np.mean([game["yatzy"] == "50" for game in games]) == pytest.approx(data["yatzy_rate"])
    assert evaluate("greedy", 50).to_dict()["loss_by_kind"]["keep"] == 0
    assert evaluate("optimal", 50).adjusted.ci95 == pytest.approx((254.58772873,) * 2)


def test_evaluate__deals_the_same_games_at_any_batch_size_and_none_of_trainings():
    import gymnasium

    small, large, firsts = [], [], []

    class Watcher:
        def act(self, rows):
            firsts.append(rows[:, :5].tolist())
            return load("greedy").act(rows)

    evaluate("heuristic", 60, 5, workers=Workers(7), on_batch=small.append)
    evaluate("heuristic", 60, 5, on_batch=large.append)
    assert (np.concatenate([batch.cards for batch in small]) == large[0].cards).all()
    evaluate(Watcher(), 60, 5)
    env = gymnasium.make_vec("yatzy_env:Yatzy-v0", 60, observation="position")
    assert env.reset(seed=5)[0][:, :5].tolist() != firsts[0]
    assert env.reset(seed=5, options={"game": large[0].numbers[0]})[0][:, :5].tolist() == firsts[0]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return [43] * len(rows)", r"illegal action 43 \(chance is already filled"),
        ("return [[0]] * len(rows)", r"shape \[10\], not int64 \[10, 1\]"),
        ("return [0.5] * len(rows)", "not float64"),
        ("return None", "not object"),
        ("return [1 // int(row[0] != 2) * 0 for row in rows]", r'ZeroDivisionError.*"dice": \[2,'),
    ],
)
def test_evaluate__names_a_bad_bot_with_its_position(body, words, request):
    module = f"bad_{request.node.callspec.indices['body']}"
    Path(f"{module}.py").write_text(f"class Bot:\n    def act(self, rows):\n        {body}\n")
    line = refusal("evaluate", f"{module}:Bot", "--games", 10, "--seed", 0, "--csv", "games.csv")
    assert re.search(words, line)
    assert f"agent {module}:Bot" in line
    assert '"rolls_left"' in line
    assert not list(Path().glob("*games.csv*"))


def test_json__stands_alone_even_if_a_bot_prints():
    Path("chatty.py").write_text(
        "from yatzy_agents import load\nprint('hello')\nbot = load('greedy')"
    )
    assert yatzy_json("evaluate", "chatty:bot", "--games", 10)["games"] == 10


@pytest.mark.parametrize("command", ["evaluate", "duel", "tournament"])
def test_reports__are_self_contained_and_keep_names_as_text(command):
    name = "=1+1 $x^$ <img src=x onerror=alert(1)> [red].onnx"
    Path(name).write_bytes(load("ppo").data)
    agents = [name] if command == "evaluate" else [name, "greedy"]
    done = yatzy(
        command, *agents, "--games", 10, "--report", "out/report.html", "--csv", "games.csv"
    )
    page = Path("out/report.html").read_text()
    assert name in done.stdout
    assert "&lt;img src=x" in page
    assert set(re.findall(r"<img [^>]*src=(.{11})", page)) == {'"data:image'}
    addresses = r"https?:(?!//www.w3.org/2000/svg)"  # that one is a name, which nobody fetches
    assert re.findall(f"<script[^>]*>|<link|{addresses}", page) == ['<script type="module">']
    assert list(csv.reader(Path("games.csv").read_text().splitlines()))[1][0] == "'" + name


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--games", 0], "games must be"),
        (["--games", 10**10], "games must be"),
        (["--seed", -1], "seed"),
        (["--report", "."], "folder"),
    ],
)
def test_evaluate__refuses_bad_flags(flags, words):
    assert words in refusal("evaluate", "greedy", *flags)
