"""Stores what a release writes, for the tests of every later one to open.

With that release first on the path: python -m tests.released.freeze tests/released/COMMIT
A folder that exists is never written again.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yatzy_agents
from tests.released import trajectories
from tests.support.commands import YATZY, run, sets, wait_until
from tests.support.samples import sample_rows
from tests.support.server import Seat, Server

TINY = {"layers": [4], "n_envs": 16, "evaluations": 4, "eval_games": 10, "final_games": 20}
RUNS = {
    "ppo": TINY | {"steps": 65_536, "n_steps": 128},
    "ppo-duel": TINY | {"steps": 65_536, "n_steps": 128, "opponent": "greedy"},
    "dqn": TINY | {"steps": 65_536, "n_envs": 256, "batch_size": 16, "buffer_size": 512},
    "value": TINY | {"steps": 2048},
    "win": TINY | {"steps": 2048},
}
KILLED = """if True:
    import json, os, signal, sys, yatzy_agents
    from yatzy_agents.training.listener import Listener

    class Killer(Listener):
        def evaluated(self, run, point):
            if len(run.read()["curve"]) == 2:
                os.kill(os.getpid(), signal.SIGKILL)

    name, changes = sys.argv[1], json.loads(sys.argv[2])
    yatzy_agents.train(name, f"runs/{name}", changes, listener=Killer())
"""


def write_json(name, data):
    Path(name).write_text(json.dumps(data, ensure_ascii=False) + "\n")


def freeze_play():
    write_json(
        "trajectories.json", {name: " ".join(play()) for name, play in trajectories.CASES.items()}
    )


def freeze_runs():
    for name, changes in RUNS.items():
        done = subprocess.run([sys.executable, "-c", KILLED, name, json.dumps(changes)])
        assert done.returncode == -9


def freeze_robot():
    run(*YATZY, "train", "value", "--out", "runs/finished", *sets(**RUNS["value"]))
    rows = sample_rows(2, games=1)
    actions = yatzy_agents.load("runs/finished").act(rows)
    write_json("robot.json", {"rows": rows.tolist(), "actions": actions.tolist()})


def freeze_record():
    run(*YATZY, "duel", "heuristic", "optimal", "--games", 4, "--save", ".", "--save-games", 1)
    Path("game-0002.json").unlink()
    write_json("review.json", yatzy_agents.review("game-0001.json")["players"])


def freeze_sweep():
    search = {"trials": 2, "seeds": [0], "space": {"learning_rate": {"low": 1e-3, "high": 1e-2}}}
    settings = sets(**RUNS["value"] | {"evaluations": 1}, sweep=json.dumps(search))
    command = [*YATZY, "sweep", "value", "--out", "sweep", "--workers", "1", *settings]
    driver, journal = subprocess.Popen(command), Path("sweep/sweep.json")
    wait_until(lambda: journal.exists() and '"complete"' in journal.read_text())
    driver.kill()
    driver.wait()


def freeze_database():
    with Server("data") as server:
        practice, host = Seat(server, level="easy", name="مینا"), Seat(server, "rooms", name="a")
        guest = Seat(server, f"games/{host.game['id']}/join", name="b")
        for seat in (practice, practice, host, guest):
            seat.score_best()
        practice.send({"keep": []})
        seats = [practice, host, guest, Seat(server, "rooms")]
        write_json("seats.json", [{"token": seat.token, "game": seat.look()} for seat in seats])


def main(out):
    out = Path(out).resolve()
    if out.exists():
        sys.exit(f"{out} is frozen already")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in (freeze_play, freeze_runs, freeze_robot, freeze_record, freeze_sweep):
            part()
        freeze_database()
        Path("runs").rename("training")  # git ignores folders called runs
        shutil.copytree(scratch, out, ignore=shutil.ignore_patterns(".*", "tensorboard"))


if __name__ == "__main__":
    main(*sys.argv[1:])
