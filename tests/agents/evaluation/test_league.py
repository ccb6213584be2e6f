"""A league that grows from day to day."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.support.bots import MY_BOT, acting, running_here, write
from tests.support.commands import ROOT, refusal, run, wait_until, yatzy, yatzy_json
from tests.support.training import SMALL_GAME
from yatzy_agents import evaluate, load, tournament
from yatzy_agents.evaluation.workers import LocalWorkers, Workers
from yatzy_env import YatzyError

NEW = ROOT / "tests/released/new-formats"
OURS = ["random", "heuristic", "greedy", "optimal"]
COUNTING = "import os\nprint(os.getpid(), file=open('starts', 'a'), flush=True)\n" + acting()


class Counting:
    def __init__(self, name):
        self.name, self.moves = name, 0

    def act(self, rows):
        self.moves += len(rows)
        return load("greedy").act(rows)


def shares(result):
    table = result.to_dict()["cross_table"]
    return {
        (row, column): table[row][column]["win_share"] for row in table for column in table[row]
    }


def test_duel__depends_only_on_the_seed_and_its_two_agents():
    few, more = tournament(OURS[:3], 20, 3), tournament(OURS[::-1], 20, 3)
    assert shares(few) == pytest.approx({pair: shares(more)[pair] for pair in shares(few)})
    assert shares(few) != pytest.approx(shares(tournament(OURS[:3], 20, 4)))
    assert more.duels[-1].agents == ["heuristic", "random"]
    assert more.duels[-1].points.tolist() == few.duels[0].points[::-1].tolist()
    seats = [each.mean for each in more.duels[-1].by_seat]
    assert seats == pytest.approx([1 - each.mean for each in few.duels[0].by_seat[::-1]])


def test_new_agent__plays_only_its_own_duels_on_the_seed_that_was_drawn():
    def league(names):
        bots = [Counting(name) for name in names]
        return tournament(bots, 20, journal="kept"), sum(bot.moves for bot in bots) // (20 * 26)

    (first, _), (second, duels) = league("abcdefg"), league("hgfedcba")
    data = second.to_dict()
    assert (data["duels_played"], data["duels_reused"], second.seed) == (7, 21, first.seed)
    assert shares(first) == pytest.approx({pair: shares(second)[pair] for pair in shares(first)})
    assert duels == 7 + 6  # each of the seven is also checked once


def test_users_bot__joins_a_league_of_ours_on_a_drawn_seed_and_leaves_its_duels_alone():
    first = tournament(OURS, 10, journal="kept")
    second = tournament([*OURS, Counting("mine")], 10, journal="kept")
    assert (first.seed, second.resumed, second.seed > 1000) == (0, 6, True)
    assert shares(first).items() < shares(second).items()


def test_more_games__plays_only_the_further_ones_and_gives_what_playing_them_at_once_does(
    monkeypatch,
):
    monkeypatch.setattr("yatzy_agents.evaluation.round_robin._CHECKED_SECONDS", 1e-9)

    def played(games, journal):
        bot = Counting("mine")
        result = tournament([bot, "random"], games, 1, journal=journal, workers=Workers(40))
        return result.duels[0].to_dict(), bot.moves // 13

    assert played(70, "kept") == played(70, None)
    (more, games), (at_once, _) = played(150, "kept"), played(150, None)
    assert (more, games) == (at_once, 80 + 20)  # the further games, and a check of ten deals
    assert played(50, "kept") == (played(50, None)[0], 20)
    assert played(150, "kept") == (at_once, 20)


@pytest.mark.parametrize("stored", ["journal-1", "journal-2"])
def test_stored_duel__is_kept_in_any_order_and_goes_on(stored):
    shutil.copytree(NEW / stored, "kept")
    first = tournament(["random", "heuristic", "greedy"], 6, journal="kept")
    assert (first.resumed, first.duels[2].counts.tolist()) == (1, [0, 0, 6])
    with np.load(next((NEW / stored).glob("*.npz"))) as file:
        assert first.duels[2].points.tolist() == file["totals"].sum((0, 1))[::-1].tolist()
    for _ in range(2):
        more = yatzy_json("tournament", "greedy", "heuristic", "--games", 10, "--journal", "kept")
    assert (more["games"], more["duels_reused"], more["games_reused"]) == (10, 1, 10)


def test_fresh__moves_the_whole_league_off_its_published_seed():
    def seed(names, fresh=False):
        return tournament(list(map(Counting, names)), 4, journal="kept", fresh=fresh).seed

    published, anew = seed("abcd"), seed("abc", fresh=True)
    assert (seed("abcd"), seed("ab")) == (anew, anew) != (published, published)


def test_side_duel__leaves_the_leagues_seed_and_its_duels():
    def played(names):
        return tournament(list(map(Counting, names)), 4, journal="kept")

    league, side, again = played("abcd"), played("ea"), played("abcde")
    assert (side.seed, again.seed, again.resumed) == (league.seed, league.seed, 7)
    assert tournament(OURS[:2], 4, 5, journal="kept").seed == 5
    assert played("xy").seed == league.seed


def test_bot__that_takes_rules_gets_those_that_its_rival_declares():
    write(bot=MY_BOT)
    rival = load("greedy", rules="scandinavian")
    assert tournament(["bot.py", rival], 4).failures == {}


def test_stored_league__keeps_each_tournaments_seed_and_learns_of_late_imports():
    shutil.copytree(NEW.with_name("0fa7f7d") / "league", ".", dirs_exist_ok=True)
    stored = [json.loads(path.read_text()) for path in Path("journal").glob("*.json")]
    seeds = {len(each["agents"]): each["seed"] for each in stored}

    def played(name, *rivals):
        result = tournament([(name, "late/bot.py"), *rivals], 4, journal="journal")
        return result.seed, result.resumed

    assert played("new", "optimal") == (seeds[3], 0)
    assert played("other", "greedy") == (seeds[2], 1)
    assert played("late", "heuristic", "random") == (seeds[3], 3)
    assert played("late", "heuristic", "random") == (seeds[3], 3)
    write(late__helper='NAME = "greedy"  # an edit')
    assert played("late", "heuristic", "random") == (seeds[3], 1)


def test_stored_journal_3__keeps_its_seed_its_duel_and_its_late_imports():
    shutil.copytree(NEW / "journal-3", "kept")
    shutil.copytree(NEW.with_name("0fa7f7d") / "league/late", "late")
    agents, seed = (
        [("late", "late/bot.py"), "heuristic"],
        json.loads(Path("kept/seed.json").read_text())["seed"],
    )
    first = tournament(agents, 4, journal="kept")
    write(late__helper='NAME = "greedy"  # an edit')
    assert (first.seed, first.resumed, tournament(agents, 4, journal="kept").changed) == (
        seed,
        1,
        1,
    )


def test_stored_seed_2__serves_a_larger_league():
    shutil.copytree(NEW / "tournament-2", "kept")
    (stored,) = (json.loads(path.read_text()) for path in Path("kept").iterdir())
    assert tournament([Counting("mine"), *OURS[:3]], 4, journal="kept").seed == stored["seed"]


def test_gauntlet_and_anchor():
    whole = yatzy_json("tournament", *OURS, "--games", 20)
    anchored = yatzy_json("tournament", *OURS, "--games", 20, "--anchor", "heuristic")
    elo, own = ({x["agent"]: x for x in each["ratings"]} for each in (whole, anchored))
    assert (own["heuristic"]["elo"], own["heuristic"]["ci95"]) == (0, [0, 0])
    assert own["optimal"]["elo"] == pytest.approx(elo["optimal"]["elo"] - elo["heuristic"]["elo"])

    flags = ("--games", 20, "--gauntlet", "optimal", "--anchor", "heuristic")
    gauntlet = yatzy_json("tournament", *OURS, *flags)
    assert gauntlet["duels_played"] == 3
    assert gauntlet["cross_table"]["optimal"] == whole["cross_table"]["optimal"]
    share = whole["cross_table"]["optimal"]["heuristic"]["win_share"]
    assert gauntlet["ratings"][0]["elo"] == pytest.approx(400 * np.log10(share / (1 - share)))
    assert "The rating of heuristic is 0" in yatzy("tournament", *OURS, *flags).stdout
    assert "did you mean 'optimal'" in refusal("tournament", *OURS, "--anchor", "optimel")


def test_workers__need_no_ray_give_equal_results_and_start_a_bot_once_each():
    write(bots__a=COUNTING, bots__b=acting("raise KeyError('mine')"))
    flags = ("tournament", "bots", *OURS, "--games", 12, "--batch", 4, "--seed", 1, "--json")
    flags += ("--time-limit", "inf", "--logs", "logs")
    alone = yatzy(*flags).stdout
    Path("starts").unlink()
    script = (
        "import sys; sys.modules['ray'] = None; from yatzy_agents.cli import main\n"
        "try: main()\nexcept SystemExit: pass"
    )
    assert json.loads(run(sys.executable, "-c", script, *flags, "--workers", 2)) == json.loads(
        alone
    )
    assert len(Path("starts").read_text().split()) <= 3  # the command checks that it loads
    wait_until(lambda: running_here() == [], 10)


def test_worker__that_dies_has_its_batches_played_again():
    before = set(psutil.Process().children())

    def kill_one(batch):
        if batch.numbers.start % 100 == 4:
            started = set(psutil.Process().children()) - before
            next(each for each in started if "popen_loky" in str(each.cmdline())).kill()

    with LocalWorkers(2, batch=4) as workers:
        spread = evaluate("heuristic", 80, workers=workers, on_batch=kill_one)
    assert spread.to_dict() == evaluate("heuristic", 80, workers=Workers(4)).to_dict()
    with pytest.raises(YatzyError, match="from 1 to"):
        evaluate("greedy", workers=0)


def test_many_bots__start_once_each():
    program = f"{shutil.which('sh')} bot.sh"
    Path("bot.sh").write_text(
        'echo >> starts; while read line; do echo \'{"score": "chance"}\'; done'
    )
    bots = [(f"bot {number}", f"cmd:{program}") for number in range(13)]
    result = tournament(bots, 4, rules=SMALL_GAME, start_card={"sixes": 0, "yatzy": 0})
    assert (len(result.duels), len(Path("starts").read_text())) == (78, 13)


def test_standard_error__goes_to_each_bots_own_file_which_a_forfeit_names(capfd):
    write(bots__loud=acting("print('chatter')"), bots__broken=acting("print('last words'); 1 / 0"))
    done = yatzy("tournament", "bots", "greedy", "--games", 4, "--json", "--journal", "kept")
    (forfeit,) = json.loads(done.stdout)["forfeits"]
    assert forfeit["reason"].endswith("(its standard error is in kept/logs/broken.log)")
    logs = {path.name: path.read_text() for path in Path("kept/logs").iterdir()}
    assert ("last words" in logs["broken.log"], "Traceback" in logs["broken.log"]) == (True, True)
    assert set(logs["loud.log"].split()) == {"chatter"}
    assert "chatter" not in done.stderr + capfd.readouterr().err


def test_progress__shows_in_redirected_output(monkeypatch):
    monkeypatch.setattr("yatzy_agents.cli.playing._BarsOrLines._wait", 0)
    told = yatzy("tournament", *OURS[:3], "--games", 4).stderr
    assert told.splitlines() == ["4 of 12 games are done.", "8 of 12 games are done."]
