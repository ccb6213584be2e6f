"""A tournament's entrants on several cores."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
import torch

from tests.support.commands import YATZY, refusal, wait_until
from tests.support.training import BRIEF, SMALL_GAME, Told, weights
from yatzy_agents import train
from yatzy_agents.training.runs import Run
from yatzy_env import YatzyError

SMALL = {"start_card": None, "checkpoint_seconds": 0}
#: It holds its run up once, until the file `go` appears.
GATE = """
import os, time
def reward(rows, actions, next_rows, rewards, done):
    while os.path.exists("cup/first/checkpoints/best.pt") and not os.path.exists("go"):
        time.sleep(0.05)
    return rewards
"""
CUP = {"learner": "tournament", "rules": SMALL_GAME, "games": 10, "final_games": 10}
CUP["entrants"] = {
    "first": BRIEF["ppo"] | SMALL | {"reward": "gate.py:reward"},
    "second": BRIEF["ppo"] | SMALL | {"steps": 200_000, "evaluations": 10},
}


@pytest.fixture(autouse=True)
def _files(_in_scratch_folder):
    Path("gate.py").write_text(GATE)
    Path("cup.yaml").write_text(json.dumps(CUP))


class Waiting(Told):
    """Holds this process up until the worker has taken the second entrant."""

    def stepped(self, run, steps, total):
        wait_until(Run("cup/second").last.exists)


def test_entrants__end_with_the_weights_of_one_process_after_ctrl_c_and_a_resume():
    command = [*YATZY, "train", "cup.yaml", "--out", "cup", "--workers", "2"]
    as_in_a_terminal = {  # a background job inherits that it ignores Ctrl-C
        "start_new_session": True,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, **as_in_a_terminal) as driver:
        try:
            wait_until(Run("cup/second").best.exists)
            workers = driver.children()
            os.killpg(driver.pid, signal.SIGINT)  # as a terminal does
            told = driver.communicate(timeout=60)[1]
        finally:
            driver.kill() if driver.poll() is None else None
    assert (driver.returncode, "Traceback" in told) == (130, False)
    assert told.splitlines()[-1].endswith("train --resume --out cup")
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers), 10)

    Path("go").touch()
    results = [train(out="cup", resume=True, workers=2), train("cup.yaml", "alone", workers=1)]
    assert results[0]["tournament"] == results[1]["tournament"]
    for name in CUP["entrants"]:
        assert torch.equal(*(weights(Run(f"{cup}/{name}")) for cup in ("cup", "alone")))


@pytest.mark.parametrize("most_kills", [1, 99])
def test_worker__that_dies_goes_on_from_its_checkpoint_unless_it_keeps_dying(most_kills):
    class Killing(Waiting):
        def stepped(self, run, steps, total):
            super().stepped(run, steps, total)
            for worker in set(psutil.Process().children()) - before - killed:
                with contextlib.suppress(psutil.NoSuchProcess):
                    if "popen_loky" in str(worker.cmdline()) and len(killed) < most_kills:
                        worker.kill()
                        killed.add(worker)

    Path("go").touch()
    before, killed, listener = set(psutil.Process().children()), set(), Killing()
    dying = pytest.raises(YatzyError, match="a worker keeps dying")
    with dying if most_kills > 1 else contextlib.nullcontext():
        train("cup.yaml", "cup", listener=listener, workers=2)
    assert len(killed) == min(most_kills, 4)
    assert listener.lines.count("ppo, seed 0") >= 2 + (most_kills == 1)


def test_error__in_a_worker_stops_the_tournament_in_its_own_words():
    Path("go").touch()
    changes = {"entrants.second.learning_rate": 1e30}
    with pytest.raises(YatzyError, match=r"loss turned NaN.*cup/second"):
        train("cup.yaml", "cup", changes, listener=Waiting(), workers=2)


def test_workers__for_one_learner_are_refused():
    assert "--set threads=2" in refusal("train", "ppo", "--workers", 2)
