"""One bot cannot stop the rest, and its processes end as they should."""

import json
import subprocess
import sys
from pathlib import Path

import onnx
import pytest

from tests.support.bots import acting, running_here, write
from tests.support.commands import YATZY, refusal, wait_until, yatzy
from yatzy_agents import evaluate, tournament
from yatzy_agents.bots import limits, processes
from yatzy_agents.players.loading import SHIPPED

PROGRAM = f"cmd:{sys.executable} program"
DETACHED = "subprocess.Popen(['/bin/sleep', '99'], env={}, start_new_session=True)"
ANSWER = "print(json.dumps(json.loads(line)['legal_moves'][-1]), flush=True)"


@pytest.fixture(autouse=True)
def _buffered(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def write_program(each_line, first="pass", last="pass"):
    imports = "import json, os, subprocess, sys, time"
    text = f"{imports}\n{first}\nfor line in sys.stdin:\n    {each_line}\n{last}"
    Path("program").write_text(text)


@pytest.mark.parametrize("time_limit", [None, 60])
def test_program__that_leaves_a_child_and_exits_forfeits_for_that(time_limit):
    write_program(f"{DETACHED}; sys.exit(3)")
    result = tournament([PROGRAM, "greedy", "random"], 4, time_limit=time_limit)
    assert "exited with code 3 in {" in result.failures[PROGRAM]
    assert [each["agent"] for each in result.ratings()] == ["greedy", "random"]
    assert running_here() == []


def test_child__of_a_child_that_exited_ends_with_a_measure_and_with_a_killed_command():
    orphan = f"subprocess.run([sys.executable, '-c', {'import subprocess;' + DETACHED!r}])"
    write_program(ANSWER, first=orphan)
    assert evaluate(PROGRAM, 2).plain.count == 2
    assert running_here() == []

    write_program("open('asked', 'w'); time.sleep(99)", first=orphan)
    command = subprocess.Popen([*YATZY, "evaluate", PROGRAM])
    wait_until(Path("asked").exists)
    assert any(each.name() == "sleep" for each in running_here())
    command.kill()
    wait_until(lambda: running_here() == [], 10)
    command.wait()


@pytest.mark.parametrize("how", ["print(MOVE)", "print(MOVE, end='', flush=True)"])
def test_program__that_never_ends_or_flushes_a_line_is_told_so(how, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.5)
    write_program(how, first="""MOVE = '{"score": "chance"}'""")
    line = refusal("evaluate", PROGRAM)
    assert f"agent {PROGRAM} gave no answer and did nothing" in line
    assert "newline, and flush" in line
    assert running_here() == []


def test_program__may_think_for_long_and_may_wait_under_a_time_limit(monkeypatch):
    monkeypatch.setattr(limits, "IDLE_SECONDS", 1.5)
    write_program(ANSWER, first="while time.process_time() < 2.5: pass")
    assert evaluate(PROGRAM, 2).plain.count == 2
    write_program(ANSWER, first="time.sleep(2.5)")
    assert evaluate(PROGRAM, 2, time_limit=float("inf")).plain.count == 2


def test_bot__that_hangs_with_no_time_limit_forfeits_in_the_end(monkeypatch):
    monkeypatch.setattr(limits, "HUNG_SECONDS", 1)
    write_program("while True: pass")
    result = tournament([PROGRAM, "greedy", "random"], 4)
    assert "gave no answer for 1 s (if it needs longer, give a `time" in result.failures[PROGRAM]
    assert (len(result.ratings()), running_here()) == (2, [])


@pytest.mark.parametrize("kind", ["program", "module", "object"])
def test_bot__finishes_its_own_log_at_a_normal_end(kind):
    write_program(f"{ANSWER}; log.write(line)", first="log = open('log', 'w')")
    note = "log.write('move\\n' * len(rows))"
    write(module="log = open('log', 'w')\n" + acting(note))
    write(object=acting("self.log = getattr(self, 'log', 0) or open('log', 'w')", f"self.{note}"))
    evaluate(PROGRAM if kind == "program" else f"{kind}.py", 4)
    assert len(Path("log").read_text().splitlines()) == 52


def test_program__that_does_not_exit_is_ended(monkeypatch):
    monkeypatch.setattr(processes, "EXIT_SECONDS", 0.5)
    write_program(ANSWER, last="time.sleep(99)")
    assert evaluate(PROGRAM, 2).plain.count == 2
    assert running_here() == []


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (b"#!/bin/sh\r\n", "Windows line ends: save it"),
        (b"#!/usr/bin/env sh\r\n", "Windows line ends: save it"),
        (b"#!/bin/sh -e\r\n", "Windows line ends: save it"),
        (b"#!/no/such\n", "names '/no/such', which is missing: install it"),
        (b"#!/usr/bin/env no-such\n", "names 'no-such', which is missing: install it"),
        ("#!/bin/sh\n".encode("utf-8-sig"), "byte order mark: save it"),
        ("#!/bin/sh\n".encode("utf-16"), "byte order mark: save it"),
        (b"echo\n", "no #! line: add one"),
        (b"#!\n", "no #! line: add one"),
        (b"\x7fELF\0", "could not be started (Exec format error)"),
        (b"#!/usr/bin/env sh\nexit 127", "exited with code 127"),
        (b"#!/usr/bin/env -S sh -e\nexit 3", "exited with code 3"),
        (b"""#!/usr/bin/env -S sh\r\necho '{"keep": []}'; exit 3""", "exited with code 3"),
    ],
)
def test_script__that_cannot_start_is_told_why_and_no_other_is(text, told):
    Path("script").write_bytes(text)
    Path("script").chmod(0o755)
    assert told in refusal("evaluate", "cmd:./script", "--games", 2)


def robot_that_always_rolls():
    model = onnx.load(SHIPPED / "value.onnx")
    (last,) = (node for node in model.graph.node if "action" in node.output)
    last.output[0] = "best"
    for node in model.graph.node:
        node.input[:] = ["best" if name == "action" else name for name in node.input]
    model.graph.node.append(onnx.helper.make_node("Sub", ["best", "best"], ["action"]))
    facts = {each.key: each.value for each in model.metadata_props if each.key != "checksum"}
    onnx.helper.set_model_props(model, facts)
    return model.SerializeToString()


def test_tournament__forfeits_every_kind_of_entrant_by_its_name_and_cause():
    Path("damaged.onnx").write_bytes((SHIPPED / "value.onnx").read_bytes()[:5000])
    Path("rolls.onnx").write_bytes(robot_that_always_rolls())
    Path("unfinished").mkdir()
    Path("unfinished/run.json").touch()
    Path("script").write_text("echo")
    Path("script").chmod(0o755)
    write_program("os.abort()")
    causes = {
        "damaged.onnx": "cut off",
        "rolls.onnx": "illegal action 0",
        "unfinished": "holds no robot.onnx",
        "cmd:./script": "could not be started (it has no #! line",
        PROGRAM: "crashed (Aborted)",
    }
    done = yatzy("tournament", "greedy", "random", *causes, "--games", 4, "--json")
    data = json.loads(done.stdout)
    assert (done.returncode, data["failures"].keys()) == (1, causes.keys())
    for name, cause in causes.items():
        assert cause in data["failures"][name]
    assert {each["agent"] for each in data["ratings"]} == {"greedy", "random"}
