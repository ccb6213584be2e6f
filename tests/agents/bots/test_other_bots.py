"""Bots as people hand them in, and as they misbehave."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.bots import MY_BOT, acting, running_here, write
from tests.support.commands import ROOT, YATZY, refusal, run, yatzy, yatzy_json
from tests.support.samples import sample_rows
from yatzy_agents import duel, evaluate, load
from yatzy_agents.bots.external import FileBot
from yatzy_env import AgentError

JS_BOT = f"cmd:node '{ROOT}/examples/bot.js'"
AS_HELPER_SAYS = """
import random, yatzy_agents
assert random.random() < 1

class Bot:
    def act(self, rows):
        import helper
        return yatzy_agents.load(helper.NAME).act(rows)
"""


def test_load__keeps_files_of_one_name_and_their_neighbours_apart():
    write(v1__bot=AS_HELPER_SAYS, v1__helper="NAME = 'greedy'", v1__random="raise SystemExit")
    write(v2__bot=AS_HELPER_SAYS, v2__helper="NAME = 'heuristic'", helper="NAME = 'random'")
    Path("bot.v2.py").write_text(AS_HELPER_SAYS)
    sources = {"v1/bot.py:Bot": "greedy", "v2/bot.py": "heuristic", "bot.v2.py": "random"}
    bots, rows = {source: load(source) for source in [*sources, "v2"]}, sample_rows(1, games=3)
    for source, name in (sources | {"v2": "heuristic"}).items():
        assert (bots[source].act(rows) == load(name).act(rows)).all()


def test_bot__can_start_processes_that_import_it_anew():
    pool = (
        "with multiprocessing.get_context('spawn').Pool(1) as pool: return pool.apply(twice, [2])"
    )
    text = f"import multiprocessing\ndef twice(x): return 2 * x\ndef four():\n    {pool}\n"
    Path("bot-v2.py").write_text(text + acting("self.x = getattr(self, 'x', 0) or four()"))
    assert run(*YATZY, "evaluate", "bot-v2.py", "--games", 2, timeout=120)


def test_bot__called_random_plays_from_its_own_folder():
    write(random=f"import random\nrandom.random()\n{MY_BOT}")
    assert (
        json.loads(run(*YATZY, "evaluate", "random.py", "--games", 10, "--seed", 0, "--json"))[
            "mean"
        ]
        > 100
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "no such file"),
        ("x = 1", "holds no agent"),
        (f"{MY_BOT}\nclass Other(MyBot): pass", "several agents (MyBot, Other)"),
        ("import sys; sys.exit(0)", "SystemExit: 0, at line 1 of bot.py"),
        (acting("sys.exit(0)"), "raised SystemExit: 0, at line 5 of bot.py in {"),
    ],
)
def test_file__without_one_working_agent_is_refused(text, words):
    if text:
        write(bot=text)
    assert words in refusal("evaluate", "bot.py")
    assert "no such file" in refusal("tournament", "greedy", "random", "other/bot.py:Bot")


@pytest.mark.parametrize(
    "text",
    [
        f"{MY_BOT}\nready = MyBot()",
        f"from yatzy_agents import load\ninner = load('random')\n{MY_BOT}",
        f"{MY_BOT.replace('MyBot', '_Mine')}\ndef act(rows): return _Mine().act(rows)",
        "from neighbour import MyBot",
    ],
)
def test_file__with_one_agent_needs_no_name(text):
    write(bot=text, neighbour=MY_BOT)
    rows = sample_rows(1, games=1)
    assert load("bot.py").act(rows) == load("neighbour.py:MyBot").act(rows)


def test_class__plays_on_past_every_kind_of_forfeit_and_leaves_no_process():
    late = "(rows[:, 6:19] >= 0).sum(1).max() == 3"
    write(
        class__ali__bot=MY_BOT,
        class__chatty=acting("print('{'); os.write(1, b'}')"),
        class__cheat="import yatzy_env\nyatzy_env.Position.gains = lambda self: 1 / 0\n" + acting(),
        class__hangs=acting(f"while {late}: time.sleep(0.01)"),
        class__exits=acting(
            "subprocess.Popen(['sleep', '99'], start_new_session=True)", "os._exit(0)"
        ),
        class__crashes=acting("ctypes.string_at(0)"),
        class__asks=acting("input()"),
        class__illegal=acting("return [43] * len(rows)"),
        class__unreadable="def (",
        class__nameless__main="",
    )
    Path("class/_shared.py").write_text("raise SystemExit")
    Path("class/late.zip").touch()
    flags = ("--games", 6, "--time-limit", 0.5, "--memory-limit", 600, "--seed", 0, "--json")
    done = subprocess.run([*YATZY, "tournament", "class", *map(str, flags)], capture_output=True)
    data = json.loads(done.stdout)
    assert (done.returncode, running_here()) == (1, [])
    assert [entry["agent"] for entry in data["ratings"]] in (
        ["ali", "chatty", "cheat"],
        ["ali", "cheat", "chatty"],
    )
    assert b"bot.py: class/late.zip" in done.stderr
    reasons = {each["name"]: each["reason"] for each in data["forfeits"]}
    assert reasons == data["failures"]
    for name, words in {
        "hangs": "time limit of 0.5 s a move in {",
        "exits": "exited with code 0 in {",
        "crashes": "Segmentation fault) in {",
        "asks": "EOFError",
        "illegal": "chance is already filled",
        "unreadable": "SyntaxError",
        "nameless": "holds no bot.py",
    }.items():
        assert words in reasons.pop(name)
    assert not reasons
    assert len(json.loads(data["failures"]["hangs"].partition(" move in ")[2])["card"]) == 3
    assert data["seconds_per_move"].keys() >= {"ali", "chatty", "cheat"}


def test_class__plays_on_past_a_bot_that_takes_too_much_memory():
    hog = acting("self.x = [b'1' * 10**8 + bytes(n) for n in range(20)]")
    write(class__ali=MY_BOT, class__hog=hog)
    flags = ("--games", 4, "--time-limit", 60, "--memory-limit", 600, "--json")
    done = yatzy("tournament", "class", "greedy", *flags)
    data = json.loads(done.stdout)
    assert done.returncode == 1
    assert {each["name"]: each["reason"] for each in data["forfeits"]} == data["failures"]
    assert {entry["agent"] for entry in data["ratings"]} == {"ali", "greedy"}
    assert "memory limit of 600 MB" in data["failures"]["hog"]
    assert running_here() == []


def test_leaderboard__shows_times_and_lists_a_late_forfeit_last_with_no_rating():
    write(
        bots__a=acting(
            "self.moves = getattr(self, 'moves', 0) + len(rows)", "assert self.moves < 60"
        )
    )
    write(bots__slow=acting("time.sleep(0.004 * len(rows))"))
    done = yatzy("tournament", "bots", "greedy", "--games", 4, "--seed", 0)
    board = {line.split()[1]: line.split() for line in done.stdout.splitlines()[3:6]}
    assert float(board["slow"][-1]) >= 4
    assert list(board.values())[-1][:4] == ["-", "a", "-", "forfeited"]
    assert "AssertionError" in done.stdout


def test_bot__in_its_own_process_gives_the_same_results():
    write(bot=MY_BOT)
    assert (
        evaluate("bot.py", 130, 0, isolate=False).to_dict() == evaluate("bot.py", 130, 0).to_dict()
    )
    command = ("duel", "bot.py", "greedy", "--games", 6, "--rules", "scandinavian", "--seed", 0)
    assert yatzy_json(*command, "--time-limit", 5) == yatzy_json(*command, "--no-isolate")
    assert "leave out --no-isolate" in refusal(*command, "--time-limit", 5, "--no-isolate")
    assert running_here() == []
    with pytest.raises(ValueError, match=r"give MyBot as FILE\.py:Name"):
        evaluate(load("bot.py"), time_limit=1)
    assert "above 0" in refusal("evaluate", "bot.py", "--time-limit", 0)


def test_bot__that_is_sent_to_a_worker_never_plays_stale_files():
    write(bot=AS_HELPER_SAYS.replace("        import helper\n", "") + "import helper")
    write(helper="NAME = 'heuristic'", other=acting())
    bots, rows = [FileBot("bot.py"), FileBot("other.py")], sample_rows(1, games=1)
    for bot in bots:
        bot.start()
        bot.close()
    with_helper, alone = pickle.loads(pickle.dumps(bots))
    write(helper="NAME = 'random'", other=MY_BOT)
    with pytest.raises(AgentError, match="not the same on every worker"):
        with_helper.start()
    assert (alone.act(rows) == load("greedy").act(rows)).all()
    alone.close()


def test_json__stands_alone_whatever_way_a_bot_prints():
    write(bot=acting("os.write(1, b'a'); ctypes.CDLL(None).puts(b'b'); sys.__stdout__.write('c')"))
    assert json.loads(run(*YATZY, "evaluate", "bot.py", "--games", 2, "--json"))["games"] == 2
    assert json.loads(run(*YATZY, "evaluate", "bot.py", "--games", 2, "--json", "--no-isolate"))


@pytest.mark.full
def test_javascript_bot__plays_any_rules_and_beats_greedy():
    assert yatzy_json("duel", JS_BOT, "greedy", "--games", 60, "--seed", 0)["ci95"][0] > 0.6
    assert evaluate(JS_BOT, 10, 0, rules="scandinavian").plain.mean > 80
    assert running_here() == []


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("print('thinking', flush=True)", "goes to standard error"),
        ("""print('{"score": "chance"}', flush=True)""", "chance is already filled"),
        ("sys.exit(3)", "exited with code 3 in {"),
        ("time.sleep(99) if '\"yatzy\": ' in line else print(first, flush=True)", "time limit"),
    ],
)
def test_command__that_misbehaves_is_named_with_its_position(code, words):
    first = "first = json.dumps(json.loads(line)['legal_moves'][-1])"
    Path("program").write_text(f"import json, sys, time\nfor line in sys.stdin:\n {first}\n {code}")
    with pytest.raises(AgentError, match="rolls_left") as failure:
        duel(f"cmd:{sys.executable} program", "greedy", 4, time_limit=0.5)
    assert words in str(failure.value)
    assert running_here() == []
    assert "names no program" in refusal("evaluate", "cmd:no-such-program bot")
