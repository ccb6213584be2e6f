"""A run as a cluster's job: it is ended by SIGTERM, and comes back with the same command."""

import errno
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import YATZY, refusal, run, sets, wait_until
from tests.support.stateful import LEARNER, SMALL
from tests.support.training import BRIEF, SMALL_GAME, Told, built, fitted, stopped, weights
from yatzy_agents import train
from yatzy_agents.training import checkpoints, runs
from yatzy_agents.training.config import load_config
from yatzy_agents.training.runs import Run
from yatzy_agents.training.torch_setup import OwnGenerators
from yatzy_env import YatzyError

#: It holds its run in the middle of an update, until the file `go` appears.
GATE = """
import os, time
def reward(rows, actions, next_rows, rewards, done):
    if os.path.exists("armed") and rows[0, 6:19].max() > 0 and os.path.exists(READY):
        open(f"waiting-{os.getpid()}", "w").close()
        while not os.path.exists("go"): time.sleep(0.02)
    return rewards
"""
LONG = {"steps": 4000, "evaluations": 1, "checkpoint_seconds": 999, "reward": "gate.py:reward"}


def terminated(command, waiting, whole_job):
    Path("armed").touch()
    with psutil.Popen([*YATZY, *map(str, command)], stderr=subprocess.PIPE, text=True) as job:
        try:
            wait_until(lambda: len(list(Path().glob("waiting-*"))) == waiting)
            for process in [job, *job.children() * whole_job]:
                process.terminate()
            time.sleep(0.5)  # a worker hears of it only once this process has ended its own update
            Path("go").touch()
            told = job.communicate(timeout=100)[1]
        finally:
            job.kill() if job.poll() is None else None
    Path("armed").unlink()
    assert (job.returncode, "Traceback" in told) == (143, False)
    assert "Stopped. Go on with" in told


def steps_in(folder):
    return checkpoints.load(Run(folder).last)["learner"]["steps"]


def test_job__begins_with_resume_saves_on_sigterm_and_goes_on_exactly():
    Path("gate.py").write_text(f"READY = 'job/run.json'\n{GATE}")
    changes = SMALL | LONG | {"start_card": None}
    terminated(
        ["train", LEARNER, "--out", "job", "--resume", *sets(**changes | {"start_card": "null"})],
        1,
        True,
    )
    assert 0 < steps_in("job") < 4000
    assert torch.equal(fitted("job", LEARNER, **changes), fitted("whole", LEARNER, **changes))


@pytest.mark.parametrize("whole_job", [False, True])
def test_workers__save_on_sigterm_too(whole_job):
    Path("gate.py").write_text(f"READY = 'job/trials'\n{GATE}")
    config = SMALL | LONG | {"steps": 400_000, "start_card": None, "extends": str(LEARNER)}
    Path("grid.yaml").write_text(json.dumps(config | {"sweep": {"grid": {"noise": [0]}}}))
    terminated(["sweep", "grid.yaml", "--out", "job", "--resume", "--workers", 2], 2, whole_job)
    assert [steps_in(path) > 0 for path in Path("job").glob("trials/*/seed-*")] == [True, True]


def test_resume__with_no_config_begins_nothing():
    assert "not a run folder" in refusal("train", "--resume", "--out", "mistyped")


#: It needs a process of its own, since the libraries of other tests may handle the signal.
TERMINATING = f"""
import signal, sys
from yatzy_agents import train
from yatzy_agents.training.listener import Listener

class Terminating(Listener):
    def stepped(self, run, steps, total): signal.raise_signal(signal.SIGTERM)

for folder in ("ours", "own"):
    try:
        train({str(LEARNER)!r}, folder, {SMALL!r}, resume=True, listener=Terminating())
    except SystemExit as stop:
        print(stop.code, signal.getsignal(signal.SIGTERM) is signal.SIG_DFL)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("mine"))
"""


def test_sigterm__ends_a_script_after_a_checkpoint_unless_it_has_its_own_handler():
    assert run(sys.executable, "-c", TERMINATING).splitlines() == ["143 True", "mine False"]
    assert (steps_in("ours"), steps_in("own")) == (8, 0)


ON_ANOTHER_HOST = """
import errno, fcntl, socket, sys
def flock(*_): raise OSError(errno.ENOSYS, "Function not implemented")
fcntl.flock, socket.gethostname = flock, lambda: "another-host"
from yatzy_agents.training import runs
runs._LEASE_SECONDS = 2.0
with runs.Run("run").locked():
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK])
def test_disk_with_no_flock__keeps_out_a_second_job_until_the_first_is_gone(code, monkeypatch):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", flock)
    monkeypatch.setattr(runs, "_LEASE_SECONDS", 2.0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ON_ANOTHER_HOST], **pipes) as other:
        try:
            assert other.stdout.readline() == b"held\n"
            with pytest.raises(YatzyError, match="another process"), Run("run").locked():
                pass
        finally:
            other.kill()
    assert "another-host" in Path("run/.lease").read_text()

    class Replaced(Told):
        def evaluated(self, run, point):
            Path("run/.lease").unlink()
            wait_until(lambda: run._lock.compromise)

    with pytest.raises(YatzyError, match="has taken over"):
        train(LEARNER, "run", SMALL, resume=True, listener=Replaced())
    assert steps_in("run") == 64


def test_resume__on_a_host_whose_clock_is_behind_hides_no_point_in_tensorboard():
    stopped("run", LEARNER, **SMALL)
    (first,) = Run("run").tensorboard.iterdir()
    first.rename(first.with_name(f"events.out.tfevents.{int(time.time()) + 99}.zz.99999.0"))
    fitted("run", LEARNER, **SMALL)
    points = EventAccumulator("run/tensorboard").Reload().Scalars("eval/score")
    assert [point.step for point in points] == [64, 128]


def test_generator_of_a_device__is_the_runs_own_and_in_its_checkpoint(monkeypatch):
    """A generator on the CPU stands for that of a GPU."""
    gpu = torch.Generator()
    module = SimpleNamespace(
        get_rng_state=lambda device: gpu.get_state(),
        set_rng_state=lambda state, device: gpu.set_state(state),
    )
    learner = built("value", **BRIEF["value"])
    learner.config = learner.config.model_copy(update={"device": "cuda:1"})
    monkeypatch.setattr(torch, "get_device_module", {"cuda": module}.get)
    callers = gpu.get_state()
    with OwnGenerators("cuda:1"):
        gpu.manual_seed(1)
        checkpoints.save(Path("last.pt"), learner=learner.state_dict())
        drawn = torch.rand(3, generator=gpu)
    assert torch.equal(gpu.get_state(), callers)
    learner.load_state_dict(state := checkpoints.load(Path("last.pt"))["learner"])
    assert torch.equal(torch.rand(3, generator=gpu), drawn)
    built("value", **BRIEF["value"]).load_state_dict(state)  # a resume on another kind of device


def test_entrants__keep_their_own_seeds_and_follow_the_tournament_otherwise():
    own = {"extends": "value", "steps": 64, "layers": [8], "eval_games": 10, "final_games": 10}
    entrants = {"a": own | {"seed": 1}, "b": own | {"seed": 2, "threads": 2}, "c": own}
    config = {"learner": "tournament", "rules": SMALL_GAME, "games": 10, "final_games": 10}
    train(config | {"entrants": entrants}, "cup", {"seed": 5}, workers=1)
    assert [Run(f"cup/{name}").config().seed for name in "abc"] == [1, 2, 5]
    assert not torch.equal(weights(Run("cup/a")), weights(Run("cup/b")))
    again = load_config("cup/config.yaml", {"seed": 7})
    assert [each.seed for each in again.entrants.values()] == [1, 2, 7]
    train(None, "cup", {"threads": 3}, resume=True)
    assert [each.threads for each in Run("cup").config().entrants.values()] == [3, 2, 3]
