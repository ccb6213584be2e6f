"""A tournament goes on after a kill, with the duels of the agents that are still the same."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.bots import MY_BOT, acting, running_here, write
from tests.support.commands import ROOT, YATZY, refusal, wait_until, yatzy, yatzy_json
from yatzy_agents import load, tournament
from yatzy_agents.evaluation import journals
from yatzy_agents.evaluation.workers import LocalWorkers, Workers

AS_ITS_WEIGHTS_SAY = """
from pathlib import Path
from yatzy_agents import load

class Bot:
    def act(self, rows):
        return load(Path("weights.txt").read_text()).act(rows)
"""
PROGRAM = """
const strategy = require("./strategy.js");
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify(strategy(JSON.parse(line).legal_moves)));
});
"""


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """Where the command line keeps a journal, in this process."""
    monkeypatch.setattr(journals, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache/tournaments"


def test_tournament__goes_on_after_a_kill_with_its_drawn_seed_and_leaves_nothing():
    write(bots__c=acting("while os.path.exists('wait'): time.sleep(0.01)"))
    command = (
        "tournament",
        "greedy",
        "random",
        "bots",
        "--games",
        6,
        "--time-limit",
        60,
        "--csv",
        "games.csv",
    )
    with journals.journal_in_cache(list(command[1:4]), 6, None, None, None) as folder:
        assert not folder.exists()  # other tests' tournaments share the cache
    Path("wait").touch()
    killed = subprocess.Popen([*YATZY, *map(str, command)])
    wait_until(lambda: list(folder.glob("*.npz")))
    killed.kill()
    killed.wait()
    wait_until(lambda: running_here() == [], 10)
    Path("wait").unlink()
    done = yatzy(*command, "--json")
    resumed, games = json.loads(done.stdout), Path("games.csv").read_text()
    assert "Went on from 1 finished duel," in done.stderr
    assert not folder.exists()
    assert sorted(path.name for path in Path().iterdir()) == ["bots", "games.csv"]
    assert yatzy_json(*command, "--seed", resumed["seed"])["ratings"] == resumed["ratings"]
    assert Path("games.csv").read_text() == games
    assert len(list(csv.reader(games.splitlines()))) == 1 + 3 * 6


def test_journal__replays_an_edited_bot_and_a_damaged_duel():
    write(bot=MY_BOT)
    agents = ["greedy", "heuristic", "bot.py"]
    first = tournament(agents, 6, 0, journal="kept")
    write(bot=MY_BOT + "# an edit")
    assert (first.resumed, tournament(agents, 6, 0, journal="kept").resumed) == (0, 1)
    for path in Path("kept").iterdir():
        path.write_bytes(path.read_bytes()[:-40])
    again = tournament(agents, 6, 0, journal="kept")
    assert (again.resumed, again.to_dict()) == (0, first.to_dict())


def test_journal__replays_a_bot_whose_weights_changed_and_forgets_its_forfeit():
    write(bot=AS_ITS_WEIGHTS_SAY)

    def played(weights):
        Path("weights.txt").write_text(weights)
        return tournament(["greedy", "heuristic", "bot.py"], 6, journal="kept")

    assert "unknown agent" in played("broken").failures["bot.py"]
    weak, same, strong = played("random"), played("random"), played("optimal")
    assert (weak.failures, weak.resumed, weak.changed) == ({}, 1, 0)
    assert (same.resumed, same.ratings()) == (3, weak.ratings())
    assert (strong.resumed, strong.changed, strong.seed) == (1, 2, weak.seed)
    own_totals = [each.duels[-1].to_dict()["mean_totals"][1] for each in (weak, strong)]
    assert own_totals[0] < 90 < 170 < own_totals[1]


@pytest.mark.parametrize("when", ["at_import", "in_play"])
def test_journal__replays_a_bot_whose_data_changed_though_the_checked_moves_did_not(when):
    reading = "open('weights.txt').read(); print(file=open('own.log', 'a'))"
    write(bot=acting(reading) if when == "in_play" else f"{reading}\n{acting()}")

    def resumed(weights):
        Path("weights.txt").write_text(weights)
        return tournament(["greedy", "bot.py"], 4, 0, journal="kept").resumed

    assert list(map(resumed, "aab")) == [0, 1, 0]


@pytest.mark.full
def test_journal__replays_a_program_whose_module_changed():
    Path("bot.js").write_text(PROGRAM)

    def played(place, journal):
        Path("strategy.js").write_text(f"module.exports = (moves) => moves.at({place});")
        return tournament(["cmd:node bot.js", "greedy"], 6, 0, journal=journal)

    assert [played(place, "kept").resumed for place in (-1, -1)] == [0, 1]
    assert played(0, "kept").to_dict() == played(0, None).to_dict() != played(-1, None).to_dict()


def test_journal__replays_an_object_that_plays_otherwise():
    def played(seed):
        return tournament([("mine", load("random", seed)), "greedy"], 6, journal="kept")

    assert [played(seed).resumed for seed in (1, 1, 2)] == [0, 1, 0]


def test_journal__checks_only_a_part_of_a_slow_bots_duel(monkeypatch):
    class Counting:
        moves = 0

        def act(self, rows):
            self.moves += len(rows)
            return load("greedy").act(rows)

    monkeypatch.setattr("yatzy_agents.evaluation.round_robin._CHECKED_SECONDS", 1e-9)
    bots = Counting(), Counting()
    results = [tournament([bot, "greedy"], 400, journal="kept") for bot in bots]
    assert [bot.moves for bot in bots] == [400 * 13, 40 * 13]
    assert results[0].duels[0].to_dict() == results[1].duels[0].to_dict()


def test_fresh__touches_only_its_own_tournament_and_nothing_if_it_is_refused():
    def stored():
        return {path.name: path.read_bytes() for path in Path("kept").iterdir()}

    own, other = (("tournament", each, "greedy", "--games", 6) for each in ("random", "heuristic"))
    yatzy_json(*other, "--journal", "kept")
    others = stored()
    yatzy_json(*own, "--journal", "kept")
    both = stored()
    for flags in (["nobody"], ["--start-card", "ones=99"], ["--games", 1]):
        refusal(*own, *flags, "--journal", "kept", "--fresh")
        assert stored() == both
    assert "Went on" not in yatzy(*own, "--journal", "kept", "--fresh").stderr
    assert stored().keys() == both.keys()
    assert stored().items() > others.items()
    assert "Went on from 1" in yatzy(*other, "--journal", "kept").stderr


LATE = acting("import helper")
SEEDED = """
import numpy as np
from yatzy_env import action_masks

class Bot:
    def __init__(self, seed): self.random = np.random.default_rng(seed)
    def act(self, rows):
        return (action_masks(rows) * (1 + self.random.random((len(rows), 44)))).argmax(1)
"""


def test_journal__replays_a_bot_whose_late_import_changed_also_in_a_copy(monkeypatch):
    write(league__bot=LATE, league__helper="", league__unused="")

    def resumed(folder, **files):
        monkeypatch.chdir(root / folder)
        write(**files)
        return tournament(["greedy", "heuristic", "bot.py"], 4, journal="kept").resumed

    root = Path.cwd()
    assert [resumed("league"), resumed("league", unused="# an edit")] == [0, 3]
    shutil.copytree(root / "league", root / "copy")
    assert [resumed("copy"), resumed("copy", helper="# an edit"), resumed("copy")] == [3, 1, 3]


def test_bot__that_draws_from_its_seed_is_unchanged_and_the_same_on_any_workers(monkeypatch):
    monkeypatch.setattr("yatzy_agents.evaluation.round_robin._CHECKED_SECONDS", 1e-9)
    write(bot=SEEDED)

    def played(games, journal=None, workers=None):
        agents, workers = ["bot.py", "greedy", "random"], workers or Workers(40)
        result = tournament(agents, games, 1, journal=journal, workers=workers)
        return result.resumed, result.changed, result.ratings()

    first = played(70, "kept")[2]
    assert played(70, "kept") == (3, 0, first)
    with LocalWorkers(2, 40) as workers:
        assert played(150, "kept")[1:] == played(150, workers=workers)[1:]


def test_tournament__plays_on_when_the_disk_is_full(cache, monkeypatch, caplog):
    def no_room(_):
        raise OSError(28, "No space left on device")

    command = ("tournament", "greedy", "random", "heuristic", "--games", 6)
    expected = yatzy_json(*command)
    monkeypatch.setattr(os, "fsync", no_room)
    assert yatzy_json(*command) == expected
    (warning,) = caplog.messages
    assert "No space left" in warning


def test_cache__loses_a_journal_that_was_abandoned_for_a_month(cache):
    for name in ("recent", "abandoned"):
        (cache / name).mkdir(parents=True)
        (cache / name / "duel-0.npz").touch()
    os.utime(cache / "abandoned", (0, 0))
    yatzy_json("tournament", "greedy", "random", "--games", 4)
    assert [path.name for path in cache.iterdir()] == ["recent"]


@pytest.mark.full
def test_stored_seed_1__is_the_seed_of_its_tournament():
    shutil.copytree(ROOT / "tests/released/new-formats/tournament-1", "kept")
    shutil.copy(ROOT / "examples/bot.js", "bot.js")
    result = tournament([("js", "cmd:node bot.js"), "greedy"], 6, journal="kept")
    assert result.seed == 5994889068688946
