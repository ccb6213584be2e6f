"""Runs what the README and the manual tell a reader to run."""

import json
import re
import shlex
import shutil
import sys

import pytest

from tests.support.commands import ROOT, run, yatzy
from tests.support.server import Server
from yatzy_agents import hint, load
from yatzy_agents.evaluation.records import Record
from yatzy_env import Move, Position, Rules

README = ROOT / "README.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


COMMANDS = [
    shlex.split(line, comments=True)
    for block in blocks(README, "sh")
    for line in block.splitlines()
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: " ".join(command[:2]))
def test_readme__command_works(command, tmp_path):
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("browser"))
    if command[0] == "make":  # this suite is the one, and its training tests shorten the other
        planned = run(*command, "--dry-run", "--no-print-directory", cwd=ROOT).splitlines()[-1]
        assert {"train": "train.py", "test": "pytest"}[command[1]] in planned
    elif command[1:] == ["serve"]:
        with Server(tmp_path / "data") as server:
            assert "<html" in server.http.get("/").text
    else:
        done = yatzy(*command[1:], typed="chance\nquit\n")
        assert done.returncode == 0
        assert re.search("You score|keep 6 6 6|luck-adjusted", done.stdout)


def test_readme__training_example_beats_greedy():
    (code,) = blocks(README, "python")
    assert len(code.splitlines()) <= 10
    assert float(run(sys.executable, "-c", code)) > 115


@pytest.mark.parametrize("page", ["environments.md", "evaluation.md", "rules.md"])
def test_manual__python_runs(page):
    (code,) = blocks(ROOT / "docs" / page, "python")
    exec(code, names := {})
    assert names.keys() & {"engine", "solution", "position"}


def test_manual__sample_files_are_valid():
    position, record = map(json.loads, blocks(ROOT / "docs/formats.md", "json"))
    assert Position.from_dict(position).gains()["fours"] == 47
    assert Record.from_dict(record).to_dict() == record


def test_manual__house_rules_are_valid(tmp_path):
    (text,) = blocks(ROOT / "docs/rules.md", "yaml")
    (tmp_path / "house.yaml").write_text(text)
    assert Rules.named("house.yaml").n_boxes == 7


def test_manual__departures_are_the_shipped_robots():
    text = (ROOT / "docs/agents.md").read_text()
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


@pytest.mark.parametrize(
    "page", [README, *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_page__links_to_files_that_exist(page):
    targets = re.findall(r"(?:\]\(|src=\")(?!https?:|#)([^)#\"]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
