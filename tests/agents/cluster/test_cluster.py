"""Ray, on loopback alone."""

import contextlib
import json
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.commands import ROOT, YATZY, refusal, run, sets, wait_until, yatzy, yatzy_json
from yatzy_agents import load
from yatzy_agents.cluster.session import ray_session
from yatzy_agents.training.config import load_config

pytestmark = pytest.mark.full

#: The example bot, which notes where it runs, and whose worker dies once in the middle of a batch.
BOT = """
import os, psutil

class Mortal(MyBot):
    def act(self, rows):
        _, worker, node, *_ = psutil.Process().parents()
        if node.name() == "raylet":
            open(f"{FOLDER}/node-{node.pid}", "w").close()
            if rows[0, 6:19].max() > 0 and not os.path.exists(f"{FOLDER}/killed"):
                open(f"{FOLDER}/killed", "w").close()
                worker.kill()
        return super().act(rows)

class Broken:
    def act(self, rows):
        raise KeyError("oops")
"""


def test_address__that_does_not_answer_is_refused():
    """It comes first, since a connection that is open would be kept."""
    assert "no Ray cluster answers" in refusal(
        "evaluate", "greedy", "--address", "127.0.0.1:notaport"
    )


@pytest.fixture(scope="module")
def address():
    """The one Ray of these tests: a local one as users get it, with a second node."""
    with contextlib.ExitStack() as afterwards, ray_session(1) as ray:
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        cluster.head_node = ray._private.worker.global_worker.node
        node = cluster.add_node(
            False, num_cpus=1, include_dashboard=False, object_store_memory=2**27
        )
        afterwards.callback(node.kill_all_processes, check_alive=False)
        wait_until(lambda: ray.cluster_resources().get("CPU") == 2)
        yield cluster.address


def test_local_ray__listens_on_loopback_only_and_starts_no_api_server(address):
    started = [
        each for each in psutil.Process().children(recursive=True) if "ray" in str(each.cmdline())
    ]
    hosts = {link.laddr.ip for process in started for link in process.net_connections()}
    assert hosts
    assert hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not any("dashboard.py" in " ".join(process.cmdline()) for process in started)


def test_two_nodes__give_exactly_the_results_of_one_process_though_a_worker_dies(address, tmp_path):
    Path("mortal.py").write_text(
        f"FOLDER = {str(tmp_path)!r}\n{(ROOT / 'examples/my_bot.py').read_text()}{BOT}"
    )
    commands = [
        ("evaluate", "mortal:Mortal", "--games", 128, "--batch", 16),
        ("duel", "mortal:Mortal", "easy", "--games", 32, "--batch", 16),
        ("tournament", "mortal:Mortal", "greedy", "random", "--games", 8, "--batch", 4),
    ]
    evaluation, *others = ((*each, "--seed", 0) for each in commands)
    joined = run(*YATZY, *evaluation, "--json", "--address", address)  # from a process of its own
    assert json.loads(joined) == yatzy_json(*evaluation)
    for command in others:
        assert yatzy_json(*command, "--address", address) == yatzy_json(*command)
    assert Path("killed").exists()
    assert len(list(Path().glob("node-*"))) == 2
    done = yatzy("evaluate", "mortal:Broken", "--address", address)  # Ray may print lines too
    assert done.returncode == 1
    assert "agent mortal:Broken raised KeyError" in done.stderr


def test_sweep_of_an_earlier_release__resumes_and_finishes(address):
    shutil.copytree(ROOT / "tests/released/d90e66a/sweep", "sweep")
    released = json.loads(Path("sweep/sweep.json").read_text())["trials"]
    result = yatzy_json("sweep", "--resume", "--out", "sweep", "--workers", 1, "--no-export")
    trials = {trial["name"]: trial for trial in result["trials"]}
    assert {trial["status"] for trial in released.values()} == {"complete", "running"}
    assert {name: trial["status"] for name, trial in trials.items()} == dict.fromkeys(
        released, "complete"
    )
    assert all(trials[name] == t for name, t in released.items() if t["status"] == "complete")


def trials():
    path = Path("search/sweep.json")
    return list(json.loads(path.read_text())["trials"].values()) if path.exists() else []


def holder_of_a_run():
    folder = str(Path("search/trials").resolve())
    for process in psutil.Process().children(recursive=True):
        try:
            if any(file.path.startswith(folder) for file in process.open_files()):
                return process
        except psutil.Error:
            continue
    return None


@pytest.mark.slow
def test_sweep__survives_a_killed_trial_resumes_and_stops_poor_trials(address):
    search = {
        "trials": 6,
        "seeds": [0, 1],
        "space": {"learning_rate": {"low": 1e-6, "high": 1e-2, "log": True}},
    }
    settings = sets(
        steps=8192,
        evaluations=4,
        eval_games=30,
        final_games=50,
        layers=[32],
        sweep=json.dumps(search),
    )
    command = [*YATZY, "sweep", "--out", "search", "--address", address]
    # With a second worker, the other trials might all end while the killed one starts again.
    driver = subprocess.Popen([*command, "value", *settings, "--workers", "1"])
    wait_until(holder_of_a_run).kill()
    wait_until(lambda: any(trial["status"] == "complete" for trial in trials()))
    driver.send_signal(signal.SIGKILL)
    driver.wait()
    ended = [trial for trial in trials() if trial["status"] != "running"]
    assert len(ended) < 6
    assert "already holds a sweep" in refusal("sweep", "value", "--out", "search")

    result = json.loads(run(*command, "--resume", "--json"))
    assert len(result["trials"]) == 6
    assert all(trial in result["trials"] for trial in ended)
    assert {trial["status"] for trial in result["trials"]} == {"complete", "stopped"}
    best = result["trials"][0]
    assert best["mean"] == max(
        trial["mean"] for trial in result["trials"] if trial["status"] == "complete"
    )
    assert load_config("search/best.yaml").learning_rate == best["settings"]["learning_rate"]
    assert (
        json.loads(load("search").metadata["config"])
        == load_config("search/best.yaml").model_dump()
    )
    assert best["scores"] in [
        group["scores"] for group in yatzy_json("compare", "search")["groups"]
    ]
