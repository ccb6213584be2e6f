"""An error names an argument in Python, and a flag in a command."""

import ast
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import yatzy_agents
from tests.support.commands import ROOT, refusal
from yatzy_agents.practice.settings import Settings
from yatzy_env import YatzyError

#: Only a command reaches these.
OF_COMMANDS = (
    "cli/",
    "copying.py",
    "running.py",
    "figure_files.py",
    "web_sources.py",
    "static_site.py",
)


@pytest.mark.parametrize(
    ("call", "argument", "command", "flag"),
    [
        (
            lambda: yatzy_agents.train("ppo", "taken"),
            "add resume=True, or choose another `out`",
            "train ppo --out taken",
            "add --resume, or choose another --out",
        ),
        (
            lambda: yatzy_agents.train("ppo", workers=2),
            "changes={'threads': 2}",
            "train ppo --workers 2",
            "--set threads=2",
        ),
        (
            lambda: yatzy_agents.evaluate("greedy", isolate=False, time_limit=1),
            "leave out isolate=False",
            "evaluate greedy --no-isolate --time-limit 1",
            "leave out --no-isolate",
        ),
        (
            lambda: Settings(api_only=True, max_rooms=5),
            "api_only=True keeps no games: leave out `max_rooms`",
            "serve --api-only --max-rooms 5",
            "--api-only keeps no games: leave out --max-rooms",
        ),
    ],
    ids=["resume", "changes", "switch", "server"],
)
def test_error__speaks_as_its_caller_does(call, argument, command, flag):
    Path("taken").mkdir()
    Path("taken/run.json").touch()
    assert flag in refusal(*command.split())
    with pytest.raises(YatzyError, match=re.escape(argument)):
        call()


def act(rows):
    return ["score chance"] * len(rows)


@pytest.mark.parametrize(
    ("call", "cure"),
    [
        (lambda: yatzy_agents.evaluate(act), "the method act(self, rows) of a class"),
        (lambda: yatzy_agents.evaluate(SimpleNamespace(act=act)), "position.action(move)"),
        (lambda: yatzy_agents.hint("11666"), 'Position("11666")'),
        (lambda: yatzy_agents.tournament("greedy", "random"), "in one list or dict"),
        (lambda: yatzy_agents.train("ppo", listener=print), "an object of a Listener class"),
    ],
    ids=["function", "text", "hint", "tournament", "listener"],
)
def test_newcomers_slip__is_told_its_cure(call, cure):
    with pytest.raises(YatzyError, match=re.escape(cure)):
        call()


def texts_for_every_caller(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "for_caller":
        yield from texts_for_every_caller(node.args[0])
    elif not is_docstring:
        for child in ast.iter_child_nodes(node):
            yield from texts_for_every_caller(child)


def test_source__names_no_flag_to_a_caller_in_python():
    files = [*(ROOT / "agents").rglob("*.py"), *(ROOT / "yatzy_env").rglob("*.py")]
    found = [
        (path.name, text)
        for path in files
        if not any(part in path.as_posix() for part in OF_COMMANDS)
        for text in texts_for_every_caller(ast.parse(path.read_text("utf-8")))
        if re.search(r"(^| )--[a-z]+[-a-z]*([ ,.;`]|$)", text)
    ]
    assert (len(files) > 200, found) == (True, [])
