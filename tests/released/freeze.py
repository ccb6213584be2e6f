"""Stores what a release writes, for the tests of every later one to open.

With that release first on the path: python -m tests.released.freeze tests/released/COMMIT
A folder that exists is never written again.
"""

import ast
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium

import yatzy_agents
import yatzy_env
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
    things = {
        "solo": gymnasium.make("Yatzy-v0"),
        "duel": gymnasium.make("YatzyDuel-v0", opponent=yatzy_agents.load("heuristic")),
        "vector": gymnasium.make_vec("YatzyDuel-v0", 4, autoreset_mode="same_step"),
        "aec": yatzy_env.aec_env(),
    }
    for name, env in things.items():
        env.reset(seed=2**70 + 5)
        env.step([43] * 4 if name == "vector" else 43)
    things["games"] = yatzy_env.Games(5, 2, 7, start_card=trajectories.START)
    things["games"].step([43, 0, 1, 2, 43])
    things |= {name: yatzy_agents.load(name, 2) for name in ("random", "greedy", "heuristic")}
    things["position"] = yatzy_env.Position("11666", 1, {"ones": 3}, {"yatzy": 50})
    things["optimal"] = yatzy_agents.load("optimal")
    Path("objects.pickle").write_bytes(pickle.dumps(things))
    write_json(
        "objects.json",
        {name: " ".join(play(things[name])) for name, play in trajectories.PICKLES.items()},
    )


def freeze_names():
    """What each module defines. Kernels that take the engine's records are its own affair."""
    found = {}
    for package in (yatzy_env, yatzy_agents):
        root = Path(package.__file__).parent
        for path in sorted(root.rglob("*.py")):
            parts = [package.__name__, *path.relative_to(root).with_suffix("").parts]
            if parts[-1] not in ("__main__", "engine", "lanes"):
                body = ast.parse(path.read_text()).body
                names = [getattr(node, "name", "_") for node in body if not takes_records(node)]
                module = ".".join(parts).removesuffix(".__init__")
                found[module] = " ".join(name for name in names if name[0] != "_")
    write_json("names.json", found)


def takes_records(node):
    return isinstance(node, ast.FunctionDef) and [a.arg for a in node.args.args][:2] == [
        "games",
        "cards",
    ]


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
        freeze_names()
        Path("runs").rename("training")  # git ignores folders called runs
        shutil.copytree(scratch, out, ignore=shutil.ignore_patterns(".*", "tensorboard"))


if __name__ == "__main__":
    main(*sys.argv[1:])
