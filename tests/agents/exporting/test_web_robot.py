"""The JavaScript robot is held to Python's rules, moves, hints and strengths."""

import functools
import gzip
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import ROOT, refusal, run, sets, yatzy, yatzy_json
from tests.support.samples import card_without, sample_rows
from tests.support.training import BRIEF
from tests.support.web import in_node, static_host
from yatzy_agents import load
from yatzy_agents.exact.solver import solution
from yatzy_env import BOXES, Games, Position, YatzyError, action_masks
from yatzy_env.rules import transition
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.dice import ALIKE_FACE
from yatzy_env.rules.rows import read_turns

RELEASED = ROOT / "tests/released"
EXAMPLES, TOOLS = ROOT / "examples", ROOT / "tests/node_modules/.bin"
POSITION = {"dice": [6, 1, 6, 3, 6], "rolls_left": 2, "card": {"ones": 3}}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    @functools.cache
    def export(agent, *flags):
        yatzy_json("export", agent, "--web", folder := tmp_path_factory.mktemp("package"), *flags)
        return folder

    return export


@functools.cache
def rows_of(rules, count):
    """Solo ones, with each game's in its order."""
    rows = sample_rows(1, games=count // 24, rules=rules)[:count]
    assert len(rows) == count
    return rows[np.lexsort(rows[:, 5:].T)]


CASES = [
    ("robot", None, 100_000),
    ("value", None, 100_000),
    ("selfplay", None, 10_000),
    ("optimal", "free-joker", 10_000),
    ("optimal", "scandinavian", 10_000),
    (RELEASED / "d90e66a/training/finished/robot.onnx", None, 10_000),
]


def check_moves(folder, agent, rows):
    rules, masks = agent.rules, action_masks(rows, agent.rules)
    turns = read_turns(rows, rules)
    face = ALIKE_FACE[turns.roll]
    points = rules.points[rules.placings[1][face, turns.filled], turns.roll].astype(int)
    card = (part[:, None] for part in (turns.upper, turns.armed, face))
    gains = transition.gain(rules, *card, points, points * np.array(rules.is_upper))
    boxes, bits = masks[:, FIRST_SCORE:], masks @ (1 << np.arange(rules.n_actions))
    expected = np.column_stack([bits, points * boxes, gains * boxes])
    assert np.array_equal(in_node("offers", folder, rows.tolist()), expected)

    actions, each = np.array(in_node("actions", folder, rows.tolist())), np.arange(len(rows))
    values, pythons = solution(rules).action_values(rows), agent.act(rows)
    assert masks[each, actions].all()
    assert (values[each, pythons] - values[each, actions]).max() < 0.02
    assert (actions == pythons).mean() > 0.97  # so it plays as this agent, and no better one


@pytest.mark.full
@pytest.mark.parametrize(("name", "rules", "count"), CASES, ids=lambda each: str(each)[-20:])
def test_package__has_pythons_legal_moves_points_and_best_moves(package, name, rules, count):
    folder, rows = package(name, *(["--rules", rules] if rules else [])), rows_of(rules, count)
    agent = load(name, rules=rules)
    turns = read_turns(rows, agent.rules)
    jokers = agent.rules.placings[1][ALIKE_FACE[turns.roll], turns.filled]
    assert jokers.mean() > 0.02 or agent.rules.joker == "none"
    check_moves(folder, agent, rows)
    size = sum(len(gzip.compress(each.read_bytes())) for each in folder.iterdir())
    assert rules or size < 500_000


@pytest.mark.full
def test_package__plays_the_house_rules_of_its_robot(package):
    robot = load(path := RELEASED / "e2fffaa/winning-robot.onnx")
    check_moves(package(path), robot, sample_rows(1, games=300, rules=robot.rules))
    position = {"dice": "22666", "rolls_left": 1, "rules": robot.rules.stored()}
    calls = [["hint", position, {}], ["hint", position | {"rules": "forced-joker"}, {}]]
    own, other = in_node("answers", package(path), calls)
    assert own["position"] == Position.from_dict(position).to_dict()
    assert "other rules" in other


@pytest.mark.full
@pytest.mark.parametrize("learner", ["value", "selfplay", "ppo"])
def test_finished_run__names_the_site_command_if_it_can_play_from_tables(learner):
    said = yatzy("train", learner, "--out", "run", *sets(**BRIEF[learner])).stdout
    assert ("site --robot run/robot.onnx --out public" in said) == (learner != "ppo")
    if learner != "ppo":
        assert yatzy_json("export", "run", "--web", "web")["gzipped_bytes"] < 500_000
        check_moves("web", load("run"), rows_of(None, 10_000)[::5])


@pytest.mark.full
def test_package__averages_each_tenth_strength(package):
    strengths = list(range(120, 251, 10))
    asked = {"strengths": strengths, "games": 1500, "seed": 1}
    means = np.mean(in_node("adjustedTotals", package("robot"), asked), 1)
    assert means == pytest.approx(strengths, abs=1.5)


HOUSE = {
    "boxes": ["fives", "sixes", "two_pairs", "full_house", "yatzy", "chance"],
    "upper_goal": 30,
    "upper_bonus": 40,
    "yatzy_bonus": 40,
}
RULE_SETS = ["forced-joker", "free-joker", "scandinavian", "house.json"]


def package_for(package, rules):
    Path("house.json").write_text(json.dumps(HOUSE))
    return package("robot") if rules == "forced-joker" else package("optimal", "--rules", rules)


@pytest.mark.full
@pytest.mark.parametrize("rules", RULE_SETS)
def test_apply__plays_whole_games_as_the_engine_does(package, rules):
    earned = set()
    for steps in in_node("duels", package_for(package, rules), 40):
        game = Games(1, 2, 0, rules=rules)
        for step in steps:
            game.show_dice(np.array([step["position"]["dice"]]))
            position, answer = game.position(), step["answer"]
            assert position == Position.from_dict(step["position"], position.rules)
            game.step([position.action(answer["move"])])
            before, box = position.card, answer["move"].get("score")
            card, worth = position.scored(box) if box else before, position.rules.yatzy_bonus
            assert step["card"] == card.to_dict()
            assert step["totals"] == {
                "upper": card.upper,
                "upper_bonus": card.upper_bonus,
                "yatzy_bonus": card.yatzy_bonuses * worth,
                "total": card.total,
                "finished": card.is_finished,
            }
            if box:
                upper = card.upper_bonus - before.upper_bonus
                extra = (card.yatzy_bonuses - before.yatzy_bonuses) * worth
                said = [answer[key] for key in ("points", "upper_bonus", "yatzy_bonus", "bonus")]
                assert said == [card[box], upper, extra, upper + extra]
                earned.add((upper > 0, extra > 0))
        assert game.done.all()
    assert len(earned) == (4 if worth else 2)  # neither bonus, each alone, and both at once


@pytest.mark.full
@pytest.mark.parametrize("rules", RULE_SETS)
def test_apply__takes_just_the_moves_that_python_takes(package, rules):
    folder, calls, cards = package_for(package, rules), [], []
    for row in sample_rows(1, games=12, rules=rules):
        position = Position.from_row(row, rules)
        keeps = [[], [6, 6], [2, 1], position.dice[::-2], position.dice]
        for move in [{"keep": each} for each in keeps] + [{"score": each} for each in BOXES]:
            calls.append(["apply", position.to_dict(), move])
            try:
                position.action(move)
                card = position.scored(move["score"]) if "score" in move else position.card
                cards.append(card.to_dict())
            except YatzyError:
                cards.append("RangeError")
    answers = in_node("answers", folder, calls)
    assert [each if isinstance(each, dict) else each.split(":")[0] for each in answers] == cards


def without_figures(text):
    return re.sub(r"(under |over |کمتر از |بیش از )?[\d.٫]+", "#", text)


@pytest.mark.full
def test_move_and_hint__answer_as_the_routes_do(package, server):
    positions = [Position.from_row(row).to_dict() for row in sample_rows(1, games=12)]
    options = [{"level": "beginner"}, {"strength": 137.5}, {"level": "hard"}, {}]
    requests = [
        {"position": each | {"dice": each["dice"][::-1]}, "seed": seed} | options[seed % 4]
        for seed, each in enumerate(positions)
    ]
    routes = server.http.post("/api/v1/moves", json={"requests": requests}).json()
    calls = [["move", each.pop("position"), each] for each in requests]
    pairs = zip(in_node("answers", package("robot"), calls), routes["answers"], strict=True)
    same = [
        abs(own.pop("difficulty") - its.pop("difficulty")) < 0.005
        and own == its | {"robot": routes["robot"]}
        for own, its in pairs
    ]
    assert np.mean(same) > 0.98  # rounding decides between moves that are all but equal

    positions, languages, same = positions[::3], {"languages": ["en", "fa"]}, []
    hints = in_node("answers", package("robot"), [["hint", each, languages] for each in positions])
    for position, own in zip(positions, hints, strict=True):
        its = server.http.post("/api/v1/hint", json={"position": position} | languages).json()
        assert (own.keys(), own["position"]) == (its.keys(), its["position"])
        assert [each["play"] for each in own["moves"]] == [each["play"] for each in its["moves"]]
        by_move = {str(each["move"]): each for each in its["moves"]}
        for entry in own["moves"]:
            other = by_move[str(entry["move"])]
            assert (entry.keys(), entry["why"].keys()) == (other.keys(), other["why"].keys())
            for key in ("expected_total", "cost"):
                assert entry[key] == pytest.approx(other[key], abs=0.008)
            if "score" in entry["move"]:
                assert entry["why"] == other["why"] | {"upper_bonus": entry["why"]["upper_bonus"]}
                assert abs(entry["why"]["upper_bonus"] - other["why"]["upper_bonus"]) <= 0.02
            same += [
                entry["why"]["points"] == pytest.approx(other["why"]["points"], abs=0.05)
                and without_figures(text) == without_figures(other["reason"][language])
                for language, text in entry["reason"].items()
            ]
    assert np.mean(same) > 0.95  # equal moves later in the turn can end it in other boxes


REFUSED = [
    ({"card": {"yahtzee": 50}}, {}, 'unknown key "yahtzee" in card'),
    ({"card": {"twos": 3}}, {}, "twos in card cannot hold 3"),
    ({"card": {"twos": "4"}}, {}, 'twos in card cannot hold "4"'),
    ({"card": {"yatzy": 50, "yatzy_bonuses": 100}}, {}, "here is at most 0"),
    ({"card": [3]}, {}, "card must be a plain object"),
    ({"card": card_without()}, {}, "the card is finished"),
    ({"opponent": {}}, {}, "the opponent must have 1 or 2"),
    ({"rollsLeft": 2}, {}, 'unknown key "rollsLeft"'),
    ({"rolls_left": 3}, {}, "rolls_left must be 2, 1 or 0"),
    ({"rolls_left": None}, {}, "rolls_left must be"),
    ({"dice": [0, 1, 2, 3, 4]}, {}, "from 1 to 6"),
    ({"dice": list("12345")}, {}, 'dice is ["1", "2"'),
    ({"dice": "6666"}, {}, "five dice"),
    ({"dice": "aaaaa"}, {}, "from 1 to 6"),
    ({"rules": "scandinavian"}, {}, "other rules"),
    ({}, {"level": "Easy"}, "one of beginner"),
    ({}, {"level": "constructor"}, "one of beginner"),
    ({}, {"strength": 100}, "from 120 to 255"),
    ({}, {"strength": 190, "level": "easy"}, "not both"),
    ({}, {"seed": -1}, "seed is a whole number"),
    ({}, {"languages": ["en"]}, 'unknown key "languages"'),
    ({}, 190, "the options must be a plain object"),
]


@pytest.mark.full
def test_bad_position__throws_an_error_that_names_the_fault(package):
    calls = [["move", POSITION | changes, options] for changes, options, _ in REFUSED]
    calls += [["hint", POSITION, {"languages": ["de"]}], ["move", None, {}]]
    calls += [["move", POSITION | {"dice": "۶ ۱ ۶ ۳ ۶"}, {}]]
    *errors, typed = in_node("answers", package("robot"), calls)
    expected = [words for *_, words in REFUSED] + ["list of en or fa", "must be a plain object"]
    for error, words in zip(errors, expected, strict=True):
        assert error.startswith("RangeError")
        assert words in error
    assert typed["hold"] == [0, 2, 4]


JOKER = {"dice": "55555", "card": {"yatzy": 50}}
ILLEGAL = [
    ({}, {"score": "ones"}, '"ones" is already filled: choose from twos, threes'),
    ({}, {"score": "one_pair"}, '"one_pair" is no box of these rules: choose from twos'),
    (JOKER, {"score": "chance"}, '"chance" may not take this joker: choose from fives'),
    ({"rolls_left": 0}, {"keep": [6]}, "no rolls are left: score a box"),
    ({}, {"keep": [0, 2, 4]}, "faces from [1, 3, 6, 6, 6], not [0, 2, 4]"),
    ({}, {"keep": [6, 6, 6, 6]}, "not [6, 6, 6, 6]"),
    ({}, {"keep": "666"}, "must be an array"),
    ({}, {"keep": POSITION["dice"]}, "keep four or fewer"),
    ({}, {"keep": [], "score": "sixes"}, "a move is either"),
    ({}, {}, "a move is either"),
    ({}, {"move": {"keep": []}}, 'unknown key "move" in the move'),
    ({}, "sixes", "the move must be a plain object"),
    ({"card": card_without()}, {"score": "sixes"}, "the card is finished"),
]


@pytest.mark.full
def test_illegal_move__is_refused_with_its_cause_and_cure(package):
    calls = [["apply", POSITION | changes, move] for changes, move, _ in ILLEGAL]
    *errors, of_card = in_node("answers", package("robot"), [*calls, ["totals", {"twos": 3}]])
    for error, (*_, words) in zip(errors, ILLEGAL, strict=True):
        assert words in error
    assert "twos in card cannot hold 3" in of_card


def page_of(script, is_bundled):
    """The folder to serve."""
    Path("main.js").write_text(script)
    Path("index.html").write_text('<script type="module" src="./main.js"></script>')
    if is_bundled:
        if run("node", "--version").startswith("v18."):
            pytest.skip("Vite needs Node.js 20.19 or later")
        run(TOOLS / "vite", "build")
    return "dist" if is_bundled else "."


@pytest.mark.parametrize("is_bundled", [False, True], ids=["plain", "vite"])
@pytest.mark.parametrize("lost", [1, 3])
def test_load_robot__recovers_from_lost_requests(package, browser, is_bundled, lost):
    shutil.copytree(package("robot"), "my-robot")
    script = 'import { loadRobot } from "./my-robot/index.js"; window.loadRobot = loadRobot;'
    is_down = True
    with (
        static_host(page_of(script, is_bundled), lambda path: is_down and "/data" in path) as host,
        browser.new_page() as page,
    ):
        page.goto(host.url)
        for _ in range(lost):
            assert "Failed to fetch" in page.evaluate("loadRobot().catch(String)")
        is_down = False
        asked = "async (position) => (await loadRobot()).move(position).hold"
        assert [page.evaluate(asked, POSITION) for _ in range(2)] == [[0, 2, 4]] * 2
        assert sum("/data" in path for path in host.paths) == 1


@pytest.mark.parametrize("is_bundled", [False, True], ids=["plain", "vite"])
def test_onnx_example__plays_when_copied_as_the_manual_says(browser, is_bundled):
    _, script = re.findall(r"```js\n(.*?)```", (ROOT / "docs/devices.md").read_text(), re.DOTALL)
    for folder in ("src", "public", "node_modules"):
        Path(folder).mkdir()
    (runtime := Path("node_modules/onnxruntime-web")).symlink_to(EXAMPLES / "browser" / runtime)
    shutil.copy(EXAMPLES / "browser/robot.js", "src")
    shutil.copy(load("value").path, "public" if is_bundled else ".")
    script = script.replace("./robot.js", "./src/robot.js") + "window.robot = robot;"
    with static_host(page_of(script, is_bundled)) as host, browser.new_page() as page:
        page.goto(host.url)
        page.wait_for_function("() => 'robot' in window")
        assert page.evaluate("(position) => robot(position)", POSITION) == {"keep": [6, 6, 6]}


@pytest.mark.full
@pytest.mark.parametrize("kind", ["module", "commonjs"])
def test_example_bot__plays_in_either_type_of_project(kind):
    Path("package.json").write_text(json.dumps({"type": kind}))
    shutil.copy(EXAMPLES / "bot.js", ".")
    line = json.dumps({"position": POSITION, "legal_moves": []})
    assert run("node", "bot.js", input=f"{line}\n" * 2).split() == ['{"keep":[6,6,6]}'] * 2


@pytest.mark.full
def test_packed_package__installs_and_passes_strict_typescript(package):
    Path("package.json").write_text('{"type": "module"}')
    (packed,) = json.loads(run("npm", "pack", "--json", package("robot")))
    run("npm", "install", "--offline", "--no-audit", f"./{packed['filename']}")
    shutil.copy(Path(__file__).with_name("web_user.mts"), ".")
    run(TOOLS / "biome", "lint", "--error-on-warnings", "web_user.mts")
    run(TOOLS / "tsc", "--strict", "--module", "nodenext", "web_user.mts")
    hinted, total = run("node", "web_user.mjs").splitlines()
    assert hinted.startswith("6,6,6 at 0,2,4: با این حرکت")
    assert total == "21"
    version = run("node", "--print", 'require("yatzy-robot/package.json").version')
    assert version.strip() == packed["version"]
    assert [each.name for each in Path("node_modules").glob("[!.]*")] == ["yatzy-robot"]


def test_command__says_who_plays_for_points_and_replaces_only_its_own_files():
    assert "plays for points" in yatzy("export", "robot", "--web", "web").stdout
    Path("web/notes.txt").write_text("mine")
    assert "for points" not in yatzy("export", "value", "--web", "web").stdout
    assert load("value").hash in Path("web/data.js").read_text()
    Path("package.json").write_text("{}")
    assert "package.json exists, and would be lost" in refusal("export", "value", "--web", ".")
    assert sorted(each.name for each in Path().iterdir()) == ["package.json", "web"]
    assert Path("web/notes.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        *(([agent], "onnxruntime-web") for agent in ("ppo", "heuristic", "master", "bot.py")),
        (["easy"], "a level of a robot"),
        (["value", "robot"], "one agent"),
        (["value", "--out", "a.onnx"], "--out is for an ONNX file"),
        (["value", "--seed", "0"], "--seed is for an ONNX file"),
        (["value", "--rules", "scandinavian"], "is for the rules"),
    ],
)
def test_command__refuses_by_name(arguments, words):
    assert words in refusal("export", *arguments, "--web", "web")
    assert not Path("web").exists()
