"""Every command and function under rules other than the default."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

from tests.agents.exporting.test_web_robot import check_moves
from tests.support.commands import ROOT, refusal, sets, yatzy, yatzy_json
from tests.support.plain_rules import EVERY, HOUSES
from tests.support.robots import assert_plays_as_its_graph
from tests.support.samples import sample_rows
from yatzy_agents import duel, evaluate, export, load, train
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.habits import prized_table
from yatzy_agents.practice.app import create_app
from yatzy_agents.practice.settings import Settings
from yatzy_agents.training.exporting import best_of_run
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run
from yatzy_env import Position, Rules, YatzyError, action_masks

SHORT = HOUSES["short"]
BRIEF = {"evaluations": 1, "eval_games": 20, "final_games": 50, "layers": [32], "n_envs": 64}


@pytest.fixture
def house():
    Path("house.yaml").write_text(json.dumps(SHORT))
    return "house.yaml"


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    path = tmp_path_factory.mktemp("robot") / "short.onnx"
    export("optimal", path, games=50, rules=SHORT)
    return path


@pytest.mark.parametrize("name", [name for name in EVERY if name != "nordic-joker"])
def test_baselines__rank_in_order_and_optimal_scores_the_optimum(name):
    results = [
        evaluate(agent, 300, rules=EVERY[name]) for agent in ("random", "heuristic", "optimal")
    ]
    random, heuristic, optimal = (result.adjusted.mean for result in results)
    assert random < heuristic <= optimal + 1e-9
    assert abs(results[-1].plain.mean - optimal) < 4 * results[-1].plain.error


def test_heuristic_and_weaker_robots__go_by_the_points_of_the_house():
    def keep(**points):
        position = Position("23455", 2, rules={"points": points})
        (action,) = load("heuristic", rules=position.rules).act(position.to_row()[None])
        return position.move(action).keep

    assert keep() == (2, 3, 4, 5)
    assert keep(small_straight=2, large_straight=4) == (5, 5)
    for name, count in (("forced-joker", 2), ("scandinavian", 1), ("odd-points", 0)):
        rules = Rules.named(EVERY[name])
        assert prized_table(rules)[:, rules.box("large_straight")].sum() == count


def test_evaluate__reports_by_the_boxes_of_its_rules(house):
    flags = ("--games", 200, "--rules", house, "--csv", "games.csv", "--report", "report.html")
    data = yatzy_json("evaluate", f"{ROOT}/examples/my_bot.py:MyBot", *flags)
    assert list(data["loss_by_box"]) == SHORT["boxes"]
    assert sum(data["loss_by_round"]) == pytest.approx(data["optimum"] - data["adjusted_mean"])
    games = list(csv.DictReader(Path("games.csv").read_text().splitlines()))
    assert np.mean([int(game["two_pairs"]) for game in games]) == pytest.approx(
        data["points_by_box"]["two_pairs"]
    )
    assert "a 40-point bonus" in Path("report.html").read_text()
    worst = data["costliest"][0]
    Path("worst.json").write_text(json.dumps(worst["position"]))
    assert yatzy_json("hint", "worst.json")["moves"][0]["move"] == worst["better"]


def test_duel__takes_the_luck_out_without_bias():
    result = duel("heuristic", "optimal", 8000, rules=SHORT)
    assert result.adjusted.error < result.plain.error / 2
    assert abs(result.adjusted.mean - result.plain.mean) < 3 * result.plain.error


def test_records__hold_their_rules_whole(house):
    yatzy_json("duel", "greedy", "optimal", "--games", 4, "--rules", house, "--save", ".")
    typed = "".join(f"{box}\n" for box in SHORT["boxes"])
    assert (
        "You lose"
        in yatzy("play", "--rules", house, "--seed", 1, "--save", "own.json", typed=typed).stdout
    )
    Path(house).unlink()
    for record in ("game-0001.json", "own.json"):
        data = yatzy_json("review", record)
        for player in data["players"]:
            assert data["optimum"] + player["luck"] + player["skill"] == pytest.approx(
                player["total"]
            )
        assert data["players"][1]["skill"] == 0
    assert "not no-bonus" in refusal("review", "own.json", "--rules", "no-bonus")
    Path("bare.json").write_text(
        json.dumps({"format": "yatzy-game", "version": 1, "players": ["a"], "steps": []})
    )
    assert 'has no "rules"' in refusal("review", "bare.json", "--rules", "no-bonus")


def test_rules__given_in_the_wrong_place_lead_to_the_right_one(robot, house):
    assert "give it as --rules" in refusal("train", house)
    Path("points.yaml").write_text("extends: no-bonus\npoints: {full_house: sum}")
    assert "give it as --rules" in refusal("train", "points.yaml")
    assert "give them once" in refusal("train", "ppo", "--rules", house, "--set", "rules=no-bonus")
    assert "says its rules itself" in refusal("evaluate", "greedy", "--rules", robot)
    assert "no name and no YAML file" in refusal("evaluate", "greedy", "--rules", "house")
    Path("named.yaml").write_text(json.dumps(SHORT | {"name": "ours", "upper_bonus": 18}))
    assert "(with upper_bonus 17), not ours" in refusal("evaluate", robot, "--rules", "named.yaml")


def test_hint__takes_rules_from_its_flag():
    best = yatzy_json(
        "hint", "--dice", 12345, "--rules", "scandinavian", "--card", "Pair=12, Aces="
    )
    assert (best["position"]["rules"], best["moves"][0]["move"]) == (
        "scandinavian",
        {"score": "small_straight"},
    )


def test_robot__says_its_rules_and_is_refused_under_others(robot, house):
    assert evaluate(robot, 50).adjusted.mean == pytest.approx(
        solution(SHORT).expected_score, abs=1e-3
    )
    ratings = yatzy_json("tournament", "random", robot, f"{robot}@easy", "--games", 200)["ratings"]
    assert [entry["agent"] for entry in ratings] == [str(robot), f"{robot}@easy", "random"]
    for command in (
        ("evaluate", robot, "--rules", "forced-joker"),
        ("evaluate", "ppo", "--rules", house),
        ("duel", robot, "ppo"),
        ("tournament", "greedy", "easy", "--rules", house),
        ("export", robot, "value"),
        ("play", "robot", "--rules", house),
        ("serve", "--port", 0, "--robot", "robot", "--rules", house),
        ("serve", "--port", 0, "--robot", robot, "--rules", "forced-joker"),
        ("train", "ppo", "--set", f"opponent={robot}"),
        ("train", "--set", f"entrants.ppo.rules={house}"),
    ):
        line = refusal(*command)
        assert "is for the rules" in line
        assert "upper_goal 22" in line
    assert not Path("runs").exists()


def test_agents_attribute__declares_rules_only_if_it_names_some():
    class Bot:
        def __init__(self, rules):
            self.rules = rules

        def act(self, rows):
            return action_masks(rows, "no-bonus").argmax(1)

    for unrelated in (None, ["keep sixes"], "aggressive"):
        assert evaluate(Bot(unrelated), 2, rules="no-bonus").rules.name == "no-bonus"
    for declared, words in (("no-joker", "no-joker, not no-bonus"), ("no-bonsu", "did you mean")):
        with pytest.raises(YatzyError, match=words):
            evaluate(Bot(declared), 2, rules="no-bonus")


def learns(agent, rules):
    learned, greedy = (evaluate(each, 500, rules=rules).adjusted for each in (agent, "greedy"))
    return learned.ci95[0] > greedy.ci95[1]


def test_learner__trains_resumes_and_exports_under_house_rules():
    Path("mine").mkdir()
    Path("mine/house.yaml").write_text(json.dumps(SHORT))
    Path("mine/config.yaml").write_text("extends: win\nrules: house.yaml")
    result = yatzy_json("train", "mine/config.yaml", "--out", "run", *sets(**BRIEF, steps=4096))
    shutil.rmtree("mine")
    assert learns("run", SHORT)
    assert yatzy_json("train", "--resume", "--out", "run") == result
    assert "another 'rules'" in refusal("train", "--resume", "--out", "run", "--rules", "no-bonus")
    rows = sample_rows(2, rules=SHORT)
    assert (load("run").act(rows) == best_of_run(Run("run")).agent.act(rows)).all()
    assert_plays_as_its_graph("run", rows)


@pytest.mark.parametrize(
    ("learner", "steps", "rules"),
    [
        ("ppo", 32_768, "no-upper"),
        ("dqn", 16_384, "short"),
        ("value", 4096, "short"),
        ("value", 4096, "odd-points"),
    ],
)
def test_learner__learns_under_house_rules(learner, steps, rules):
    class BeforeTheExport(Listener):
        def evaluated(self, run, point):
            raise KeyboardInterrupt

    changes = BRIEF | {"steps": steps, "rules": HOUSES[rules]}
    with pytest.raises(KeyboardInterrupt):
        train(learner, "run", changes, listener=BeforeTheExport())
    assert learns(best_of_run(Run("run")).agent, HOUSES[rules])


@pytest.mark.full
@pytest.mark.parametrize("name", ["yacht", "odd-points"])
def test_trained_robot__plays_its_houses_points_in_javascript(name):
    train("value", "run", BRIEF | {"steps": 8192, "rules": EVERY[name]})
    assert learns("run", EVERY[name])
    yatzy_json("export", "run", "--web", "web")
    check_moves("web", load("run"), sample_rows(1, games=100, rules=EVERY[name]))


def test_table__takes_the_rules_of_its_robot(robot):
    with TestClient(create_app(Settings(robot=str(robot)))) as http:
        game = http.post("/api/v1/games", json={"level": "easy"}).json()["game"]
    assert tuple(game["offers"]) == Rules.named(SHORT).boxes


def test_server__without_a_table_moves_by_its_robots_rules(robot):
    rows = sample_rows(2, games=2, rules=SHORT)
    positions = [Position.from_row(row, SHORT) for row in rows]
    expected = [p.move(a).to_dict() for p, a in zip(positions, load(robot).act(rows), strict=True)]
    with TestClient(create_app(Settings(api_only=True, robot=str(robot)))) as http:
        bare = [position.to_dict() | {"rules": None} for position in positions]
        for sent in (bare, [position.to_dict() for position in positions]):
            assert http.post("/api/v1/moves", json={"positions": sent}).json()["moves"] == expected
        assert (
            http.post("/api/v1/hint", json={"position": bare[0]}).json()["moves"][0]["move"]
            == expected[0]
        )
        refused = http.post("/api/v1/move", json={"position": bare[0] | {"rules": "no-bonus"}})
        assert (refused.status_code, "no-bonus" in refused.json()["detail"]) == (422, True)
        assert Rules.named(http.get("/healthz").json()["rules"]) == Rules.named(SHORT)
