"""Writes users' bots, and finds their processes."""

from pathlib import Path

import psutil

from tests.support.commands import ROOT

MY_BOT = (ROOT / "examples/my_bot.py").read_text()


def write(**files):
    """A double underscore in a name stands for a slash."""
    for name, text in files.items():
        path = Path(name.replace("__", "/") + ".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def acting(*lines):
    """A bot that runs these lines, and then plays as `greedy`."""
    body = "".join(f"        {line}\n" for line in (*lines, "return load('greedy').act(rows)"))
    header = "import ctypes, os, subprocess, sys, time\nfrom yatzy_agents import load\n"
    return f"{header}class Bot:\n    def act(self, rows):\n{body}"


def running_here():
    here, found = str(Path.cwd()), []
    for process in psutil.process_iter(["cwd", "pid", "status"]):
        if process.info["cwd"] == here and process.info["status"] != "zombie":
            found.append(process)
    return [process for process in found if process != psutil.Process()]
