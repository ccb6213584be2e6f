import functools
import json
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.commands import ROOT, run, yatzy_json
from yatzy_agents import load
from yatzy_agents.players.robots import LEVELS
from yatzy_env import Position

pytestmark = pytest.mark.full
EXAMPLES = ROOT / "examples"


def last_figure(command):
    name, *size = command.split()
    return float(run(sys.executable, EXAMPLES / f"{name}.py", *size).split()[-1])


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("torch_ppo 300000", 160, 255),  # random play makes 46, and greedy 111
        pytest.param("sb3_stack", 130, 255, marks=pytest.mark.slow),
        pytest.param("rllib_masking", 100, 255, marks=pytest.mark.slow),
        ("selfplay_pettingzoo", 230, 280),
        ("selfplay_pool 50", 0.7, 1),
        pytest.param("three_rounds", 0, 5, marks=pytest.mark.slow),
        pytest.param("endgame_selfplay", 0, 1, marks=pytest.mark.slow),
        ("monte_carlo 10", 38, 55),
    ],
)
def test_example__learns_or_plays(name, low, high):
    assert low < last_figure(name) < high


def test_selfplay_batch__is_short_and_learns_both_seats():
    assert len((EXAMPLES / "selfplay_batch.py").read_text().splitlines()) < 100
    assert 0.3 < last_figure("selfplay_batch 200") < 0.55  # 0.03 if the sign never changes


def test_wrappers__record_a_video_and_statistics():
    assert 200 < last_figure("gymnasium_wrappers") < 270
    assert next(Path("videos").glob("*.mp4")).stat().st_size > 10_000


def test_expectimax__is_short_and_improves_on_the_agent_that_it_searches_with():
    assert len((EXAMPLES / "expectimax.py").read_text().splitlines()) < 40
    flags = ("--games", 150, "--seed", 1, "--no-isolate")
    searched, plain = (
        yatzy_json("evaluate", x, *flags) for x in (EXAMPLES / "expectimax.py", "dqn")
    )
    assert searched["adjusted_mean"] > plain["adjusted_mean"] + 1


def test_my_bot__is_short_and_beats_greedy():
    assert len((EXAMPLES / "my_bot.py").read_text().splitlines()) < 20
    assert (
        yatzy_json("duel", f"{EXAMPLES}/my_bot.py:MyBot", "greedy", "--games", 60)["ci95"][0] > 0.6
    )


REFUSED = [
    ({"card": {"yahtzee": 50}}, "easy", 'unknown key "yahtzee"'),
    ({"card": {"twos": 3}}, "easy", "twos in card cannot hold 3"),
    ({"card": {"yatzy": 50, "yatzy_bonuses": 100}}, "easy", "is a count"),
    ({"card": [3]}, "easy", "plain object"),
    ({"opponent": {"ones": 1, "twos": 2}}, "easy", "as many boxes"),
    ({"rollsLeft": 2}, "easy", "rollsLeft"),
    ({"rolls_left": 3}, "easy", "rolls_left"),
    ({"dice": [0, 1, 2, 3, 4]}, "easy", "five numbers"),
    ({"dice": "66666"}, "easy", "five numbers"),
    ({}, "Easy", "one of beginner"),
    ({}, None, "one of beginner"),
    ({}, 100, "from 120 to 255"),
]


def test_browser__picks_the_moves_that_python_picks(browser):
    assert (EXAMPLES / "browser/node_modules").exists(), "run `npm install` in examples/browser"
    known = json.loads((EXAMPLES / "browser/positions.json").read_text())
    positions = [Position.from_dict(case["position"]) for case in known["cases"]]
    rows = [case["row"] for case in known["cases"]]
    assert known["robot"] == load("value").hash
    assert [case["action"] for case in known["cases"]] == load("value").act(rows).tolist()

    files = ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=ROOT)
    )
    threading.Thread(target=files.serve_forever, daemon=True).start()
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{files.server_port}/examples/browser/")
    page.click("#play")
    page.wait_for_selector("li:has-text('score')")
    files.shutdown()
    files.server_close()
    script = """async ([cases, level, seed]) => {
        const moves = [];
        for (const { position } of cases) moves.push(await robot(position, level, seed));
        return moves;
    }"""
    for position, level, words in REFUSED:
        asked = "([position, level]) => robot(position, level).catch((error) => error.message)"
        assert words in page.evaluate(asked, [{"dice": [6] * 5, "rolls_left": 0} | position, level])
    for level in (*LEVELS, 120, 190):
        actions = load(f"value@{level}", known["seed"]).act(rows)
        expected = [
            position.move(action).to_dict()
            for position, action in zip(positions, actions, strict=True)
        ]
        assert page.evaluate(script, [known["cases"], level, known["seed"]]) == expected
        assert [case["moves"][str(level)] for case in known["cases"]] == expected


def test_browser_module__plays_another_network_in_node():
    script = f"""
        import * as ort from "onnxruntime-web";
        import {{ loadRobot }} from "./robot.js";
        const robot = await loadRobot({json.dumps(str(load("ppo").path))}, ort);
        console.log(JSON.stringify(await robot({{ dice: [6, 1, 6, 3, 6], rolls_left: 2 }})));
    """
    move = run("node", "--input-type=module", "--eval", script, cwd=EXAMPLES / "browser")
    assert json.loads(move) == {"keep": [6, 6, 6]}
