"""Runs a sweep's grid on this machine, with no Ray: every combination, on every seed."""

import contextlib
import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from yatzy_agents.sweeps.config import SweepConfig
from yatzy_agents.sweeps.journal import FAILED, Journal, Trial, trial_name, trial_run
from yatzy_agents.sweeps.trials import train_trial
from yatzy_agents.training.listener import Listener
from yatzy_env.errors import YatzyError

Job = tuple[SweepConfig, Path, dict[str, Any], int]


def _train(job: Job) -> float | str:
    """One run's last score, or why it failed."""
    sweep, folder, point, seed = job
    run = trial_run(folder, point, seed)
    try:
        train_trial(run, sweep.at(point, seed), Listener())
    except YatzyError as error:
        return str(error)
    return run.read()["curve"][-1]["score"]


def _become_worker(lifeline: Any, threads: int) -> None:
    """A worker ends as soon as the sweep does, however that ends."""
    from yatzy_agents.training.torch_setup import keep_freed_memory

    def end_with_the_sweep() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=end_with_the_sweep, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # what a user's code prints stays out of --json
    os.environ["YATZY_THREADS"] = str(threads)
    keep_freed_memory()


@contextlib.contextmanager
def _mapping(workers: int, threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    if workers == 1:
        yield map
        return
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with ProcessPoolExecutor(workers, context, _become_worker, (lifeline, threads)) as pool:
        try:
            yield lambda work, jobs: (
                each.result() for each in [pool.submit(work, j) for j in jobs]
            )
            pool.shutdown()
        except BrokenProcessPool:
            raise YatzyError(
                "a worker died, perhaps for want of memory: go on with --resume and fewer --workers"
            ) from None
        finally:
            held.close()


def run_grid(journal: Journal, workers: int, on_trial: Callable[[Trial], object]) -> None:
    """A trial that failed before is tried again, from its checkpoints."""
    config, folder = journal.config, journal.folder.resolve()
    points = [point for point in config.points() if not journal.is_complete(trial_name(point))]
    jobs = [(config, folder, point, seed) for point in points for seed in config.search.seeds]
    with _mapping(max(min(workers, len(jobs)), 1), config.base["threads"]) as each:
        results = each(_train, jobs)
        for point in points:
            scores = [next(results) for _ in config.search.seeds]
            result = {"evaluation": config.base["evaluations"], "scores": json.dumps(scores)}
            if failures := [score for score in scores if isinstance(score, str)]:
                result = {"score": FAILED, "failure": failures[0]}
            on_trial(journal.note(point, result, ended=True))
