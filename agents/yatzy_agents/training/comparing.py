"""Groups runs by config, with intervals across their training seeds."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.stats.intervals import Mean
from yatzy_agents.training.runs import Run
from yatzy_env.errors import YatzyError
from yatzy_env.rules import DEFAULT, Rules

#: These do not change what is learned.
_INCIDENTAL = {
    "seed",
    "device",
    "threads",
    "checkpoint_seconds",
    "final_games",
    "evaluations",
    "eval_games",
}


def find_runs(folders: Sequence[Path | str]) -> list[Run]:
    """The learners' runs in or under these folders, each once."""
    runs: dict[Path, Run] = {}
    for folder in map(Path, folders):
        found = [Run(index.parent) for index in sorted(folder.rglob("run.json"))]
        if not found:
            raise YatzyError(f"{folder} holds no run: name folders that `yatzy train` wrote")
        runs |= {
            run.folder.resolve(): run for run in found if isinstance(run.config(), LearnerConfig)
        }
    return list(runs.values())


def across_seeds(scores: Sequence[float]) -> tuple[float, list[float] | None]:
    """The mean and its interval. One seed has none."""
    mean = Mean().add(np.array(scores))
    return mean.mean, list(mean.ci95) if mean.count > 1 else None


def _curve(curves: list[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    by_steps = [{point["steps"]: point for point in curve} for curve in curves]
    merged = []
    for steps in sorted(set.intersection(*map(set, by_steps))):
        points = [curve[steps] for curve in by_steps]
        score, ci95 = across_seeds([point["score"] for point in points])
        seconds = float(np.mean([point["seconds"] for point in points]))
        merged.append({"steps": steps, "seconds": seconds, "score": score, "ci95": ci95})
    return merged


def _group(
    settings: dict[str, Any], by_seed: dict[int, Run], others: list[dict[str, Any]]
) -> dict[str, Any]:
    kin = [other for other in others if other["learner"] == settings["learner"]]
    under = [] if settings["rules"] == DEFAULT.name else [f"under {Rules.named(settings['rules'])}"]
    distinct = [
        f"{key}={value}"
        for key, value in settings.items()
        if key != "rules" and any(other[key] != value for other in kin)
    ]
    indexes = [run.read() for run in by_seed.values()]
    curves = [index["curve"] for index in indexes]
    plays_to_win = "win_share" in curves[0][-1]
    scores = [
        index["result"]["adjusted_mean"]
        if index["result"] and not plays_to_win
        else curve[-1]["score"]
        for index, curve in zip(indexes, curves, strict=True)
    ]
    mean, ci95 = across_seeds(scores)
    return {
        "name": " ".join([settings["learner"], *distinct, *under]),
        "config": settings,
        "measure": "win share" if plays_to_win else "solo mean",
        "seeds": list(by_seed),
        "runs": [str(run.folder) for run in by_seed.values()],
        "scores": scores,
        "mean": mean,
        "ci95": ci95,
        "seconds": float(np.mean([curve[-1]["seconds"] for curve in curves])),
        "curve": _curve(curves),
    }


def compare(folders: Sequence[Path | str]) -> dict[str, Any]:
    """Unfinished runs, and repeats of a seed, are listed under `left_out` and not counted."""
    groups: dict[str, dict[int, Run]] = {}
    left_out = {}
    for run in find_runs(folders):
        config = run.config()
        key = json.dumps(config.model_dump(exclude=_INCIDENTAL))
        curve = run.read()["curve"]
        if not curve or curve[-1]["steps"] < config.model_dump()["steps"]:
            left_out[str(run.folder)] = "it is unfinished"
        elif (first := groups.setdefault(key, {}).setdefault(config.seed, run)) is not run:
            left_out[str(run.folder)] = f"it repeats the config and seed of {first.folder}"
    if not groups:
        raise YatzyError("none of these runs is finished: go on with `yatzy train --resume`")
    settings = [json.loads(key) for key in groups]
    entries = [
        _group(own, by_seed, settings)
        for own, by_seed in zip(settings, groups.values(), strict=True)
    ]
    entries.sort(key=lambda entry: (entry["measure"], entry["ci95"] is None, -entry["mean"]))
    return {"groups": entries, "left_out": left_out}
