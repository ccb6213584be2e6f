"""Runs what the README and the manual tell a reader to run. `make docs` checks their links."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import ROOT, run, yatzy
from tests.support.server import Server
from yatzy_agents import hint, load, train
from yatzy_agents.evaluation.records import Record
from yatzy_agents.practice.site_file import read_site
from yatzy_agents.training.listener import Listener
from yatzy_env import Games, Move, Position, Rules

README, DOCS = ROOT / "README.md", ROOT / "docs"
TUTORIAL = DOCS / "tutorial.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page, *start):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    every = [shlex.split(line, comments=True) for line in lines]
    return [words for words in every if words[: len(start)] == list(start)]


def output_of(command):
    """Of a command of `yatzy`, with fewer games than it asks for."""
    fewer = ["--games", 20] if command[1] in ("evaluate", "duel") else []
    done = yatzy(*command[1:], *fewer, typed="chance\nquit\n")
    assert done.returncode == 0, done.stderr
    return done.stdout


def names_after(code):
    exec(code, names := {})
    return names


@pytest.mark.parametrize("command", commands(README, "make"), ids=" ".join)
def test_readme__make_has_the_target(command):
    program = {"train": "train.py", "docs": "sphinx"}.get(command[1], "pytest")
    assert program in run(*command, "--dry-run", cwd=ROOT)


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(each, marks=[pytest.mark.full] if "examples/my_bot.py" in each else [])
        for each in commands(README, "yatzy")
        if each[1] != "serve"  # the tutorial's test starts the server
    ],
    ids=lambda command: " ".join(command[1:3]),
)
def test_readme__command_works(command):
    Path("examples").mkdir()
    shutil.copy(ROOT / "examples/my_bot.py", "examples")
    assert re.search("You score|keep 6 6 6|luck-adjusted|Wrote the table", output_of(command))


def test_readme__training_example_learns_and_exports(capsys):
    (code,) = blocks(README, "python")
    assert len(code.splitlines()) <= 10
    names_after(code.replace("100_000", "16_000").replace("games=1000", "games=200"))
    assert float(capsys.readouterr().out) > 75  # random play makes 46


def test_tutorial__training_begins():
    """The tests of training take a run from here to its robot."""

    class Interrupter(Listener):
        def stepped(self, run, steps, total):
            raise KeyboardInterrupt

    ((_, _, config, *flags, _, out),) = commands(TUTORIAL, "yatzy", "train")
    assert set(flags[::2]) == {"--set"}
    with pytest.raises(KeyboardInterrupt):
        train(config, out, dict(each.split("=") for each in flags[1::2]), listener=Interrupter())
    assert "steps: 500000" in Path(out, "config.yaml").read_text()


def test_tutorial__judges_and_serves_its_robot(tmp_path):
    Path("runs/first").mkdir(parents=True)
    shutil.copy(load("ppo").path, "runs/first/robot.onnx")
    hinting, _, *judging, serving = commands(TUTORIAL, "yatzy")
    assert "keep 6 6 6" in output_of(hinting)
    assert ["luck-adjusted" in output_of(command) for command in judging] == [True, True]
    ((_, url, _, header, _, body),) = commands(TUTORIAL, "curl")
    with Server(tmp_path / "data", *serving[2:]) as server:
        assert "<html" in server.http.get("/").text
        route, headers = url.partition(":8000")[2], [header.split(": ")]
        answer = server.http.post(route, content=body, headers=headers).json()
    assert answer["robot"] == load("ppo").hash
    assert f'`"move": {json.dumps(answer["move"])}`' in TUTORIAL.read_text()


@pytest.mark.parametrize(
    "page",
    [page for page in sorted(DOCS.glob("*.md")) if blocks(page, "python")],
    ids=lambda page: page.name,
)
def test_manual__python_runs(page):
    for code in blocks(page, "python"):
        assert names_after(code).keys() - {"__builtins__"}


def test_manual__reward_with_state_goes_on_where_it_was_saved():
    code, _ = blocks(DOCS / "your-own.md", "python")
    first, second = (names_after(code)["Annealed"]() for _ in range(2))
    step = None, None, None, np.zeros(1), np.ones(1)
    early = first(*step)
    second.load_state_dict(first.state_dict())
    assert second(*step) == first(*step) != early


def test_manual__dice_follow_their_formula():
    def mix(key, n):
        bits = (key + (n + 1) * 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    (formula,) = blocks(DOCS / "environments.md", "text")
    games = Games(1, 2, seed=5, first_game=7)
    for turn in range(6):
        for rolls_left, action in ((2, 0), (1, 31 + turn // 2)):  # roll all five again, then score
            place = {"round": turn // 2, "seat": turn % 2, "rolls_left": rolls_left}
            fraction = eval(formula, {"mix": mix, "seed": 5, "game": 7} | place) >> 16
            dice = sorted((fraction * 6**j >> 48) % 6 + 1 for j in range(1, 6))
            assert list(games.position().dice) == dice
            games.step([action])


def test_manual__sample_files_are_valid():
    position, record = map(json.loads, blocks(DOCS / "formats.md", "json"))
    assert Position.from_dict(position).gains()["fours"] == 47
    assert Record.from_dict(record).to_dict() == record


def test_manual__house_rules_are_valid(tmp_path):
    (text,) = blocks(DOCS / "rules.md", "yaml")
    (tmp_path / "house.yaml").write_text(text)
    assert Rules.named("house.yaml").n_boxes == 7


def test_manual__site_files_are_valid():
    shutil.copy(ROOT / "examples/site/sv.json", ".")
    for text in blocks(DOCS / "site.md", "yaml"):
        Path("site.yaml").write_text(text, "utf-8")
        assert read_site("site.yaml") != read_site(None)


@pytest.mark.full
def test_manual__package_plays_in_node():
    ((_, *export),) = commands(DOCS / "devices.md", "yatzy")
    assert yatzy(*export).returncode == 0
    Path("play.mjs").write_text(blocks(DOCS / "devices.md", "js")[0])
    assert "hold: [ 0, 2, 4 ]" in run("node", "play.mjs")


def test_manual__departures_are_the_shipped_robots():
    text = (DOCS / "agents.md").read_text()
    cases = re.findall(
        r"`robot`: ([^(]+) \(([\d.]+)%\).*?`optimal`: ([^(]+) \(([\d.]+)%\).*?```json\n(.*?)```",
        text,
        re.DOTALL,
    )
    assert len(cases) >= 3
    for robots, robots_chance, optimals, optimals_chance, typed in cases:
        position = Position.from_dict(json.loads(typed))
        chances = {
            str(Move.from_dict(entry["move"])): entry["win_chance"]
            for entry in hint(position)["moves"]
        }
        for name, move, chance in (
            ("robot", robots, robots_chance),
            ("optimal", optimals, optimals_chance),
        ):
            assert str(position.move(load(name).act(position.to_row()[None])[0])) == move
            assert 100 * chances[move] == pytest.approx(float(chance), abs=0.06)
