"""A bot's log keeps its beginning and its end, and costs the bot and the tournament nothing."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import lock_descriptor

from tests.support.bots import acting, running_here, write
from tests.support.commands import YATZY, wait_until
from yatzy_agents import tournament
from yatzy_agents.bots.limits import Limits
from yatzy_agents.bots.processes import BotProcess
from yatzy_env import YatzyError

MOST_BYTES = 2**21 + 100
FLOOD = "yes | head -c 5000000 >&2"
LOG = Path("bot.log")


@pytest.fixture
def start():
    """Starts a shell script as a bot. They all share one log."""
    LOG.touch()
    started = []

    def start(script, log=LOG):
        started.append(BotProcess(["sh", "-c", script], Limits(), Path.cwd(), True, log.absolute()))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.mark.parametrize("workers", [None, 2])
def test_log__of_a_flood_keeps_the_first_words_and_the_traceback(workers):
    write(loud="print('first words')\n" + acting("print('x' * 5_000_000)", "1 / 0"))
    result = tournament(["loud.py", "greedy", "random"], 4, logs="logs", workers=workers)
    text = result.logs["loud.py"].read_text()
    assert text.startswith("first words\n")
    assert "the middle is left out" in text
    assert text.endswith("ZeroDivisionError: division by zero\n")
    assert len(text) <= MOST_BYTES


def test_log__stays_small_while_processes_share_it_and_start_again(start):
    LOG.write_text("first words\n" + "earlier starts\n" * 135_000)
    script = f"while read name; do {FLOOD}; echo end of $name >&2; echo; done"
    for turn in range(2):
        bots = {f"{turn}.{number}": start(script) for number in range(3)}
        for name, bot in bots.items():
            bot.send(f"{name}\n".encode())
        for name, bot in bots.items():
            bot.ask(b"")
            wait_until(lambda name=name: f"end of {name}\n" in LOG.read_text())
            assert LOG.stat().st_size <= MOST_BYTES
        for bot in bots.values():
            bot.close()
    assert LOG.read_text().startswith("first words\n")
    assert LOG.read_text().count("end of") == 6


def test_log__keeps_last_words_from_the_flood_of_another_process(start):
    start("echo last words >&2").close()
    LOG.write_text("earlier starts\n" * 135_000 + LOG.read_text())
    flood = start("yes | head -c 200000000 >&2; echo")
    flood.ask(b"")
    flood.close()
    assert "last words\n" in LOG.read_text()


def test_log__keeps_the_last_words_before_a_limit():
    Path("bot.sh").write_text(f"read line; {FLOOD}; echo last words >&2; exec ./hog")
    Path("hog").write_text(f"#!{sys.executable}\nimport time\nx = b'x' * 10**8\ntime.sleep(99)")
    Path("hog").chmod(0o755)
    bot = ("bot", "cmd:sh bot.sh")
    result = tournament([bot, "greedy", "random"], 4, logs="logs", memory_limit=50)
    assert "passed the memory limit" in result.failures["bot"]
    assert result.logs["bot"].read_text().endswith("y\nlast words\n")


def test_log__keeps_the_last_words_before_the_command_is_killed():
    Path("bot.sh").write_text(f"read line; {FLOOD}; echo last words >&2; touch said; sleep 99")
    command = subprocess.Popen([*YATZY, "tournament", "cmd:sh bot.sh", "greedy", "--logs", "logs"])
    wait_until(Path("said").exists)
    command.kill()
    command.wait()
    wait_until(lambda: running_here() == [])
    (log,) = Path("logs").iterdir()
    assert log.read_text().endswith("y\nlast words\n")


def test_bot__does_not_wait_for_its_log(start):
    with LOG.open("ab") as held:
        lock_descriptor(held.fileno())
        bot = start(f"while read line; do {FLOOD}; echo done; done")
        assert [bot.ask(b"\n") for _ in range(3)] == [b"done\n"] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full is a full disk")
def test_bot__plays_on_when_the_disk_is_full():
    Path("logs").mkdir()
    Path("logs/loud.py.log").symlink_to("/dev/full")
    write(loud=acting("print('x' * 100_000)"))
    result = tournament(["loud.py", "greedy"], 4, logs="logs")
    assert (result.failures, len(result.ratings())) == ({}, 2)


def test_tournament__plays_with_no_room_for_the_folder_of_logs(monkeypatch, capfd):
    def mkdir(path, *arguments, real=Path.mkdir, **options):
        if path.name == "logs":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(path, *arguments, **options)

    monkeypatch.setattr(Path, "mkdir", mkdir)
    write(loud=acting("print('chatter')"))
    result = tournament(["loud.py", "greedy"], 4, logs="logs")
    assert (result.failures, result.logs, len(result.ratings())) == ({}, {}, 2)
    assert "chatter" not in capfd.readouterr().err


def test_refused_tournament__leaves_the_earlier_logs():
    Path("class").mkdir()
    for name in ("ali", "mina"):
        Path(f"class/{name}.py").write_text("import sys\nsys.exit('words to keep')")
    logs = tournament(["class"], 4, logs="logs").logs
    with pytest.raises(YatzyError, match="nobody"):
        tournament(["class", "nobody"], 4, logs="logs")
    assert ["words to keep" in path.read_text() for path in logs.values()] == [True, True]
