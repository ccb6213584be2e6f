"""Groups runs by config, with intervals across their training seeds and between the groups."""

import itertools
import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.evaluation.entries import is_users_bot
from yatzy_agents.evaluation.scores import evaluate
from yatzy_agents.exact.solver import solution
from yatzy_agents.learners.settings import CONFIGS, rivals
from yatzy_agents.players.loading import NAMES, is_users, load, name_of
from yatzy_agents.players.robots import LEVELS, Robot
from yatzy_agents.players.strengths import split_level
from yatzy_agents.results import DictResult, PlottedResult, first_few
from yatzy_agents.stats.intervals import (
    Mean,
    difference_interval,
    independent_difference,
    with_interval,
)
from yatzy_agents.training import sources
from yatzy_agents.training.run_labels import Runs, labelled
from yatzy_agents.training.runs import Run
from yatzy_env.errors import YatzyError, argument, suggestion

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
Group = dict[str, Any]


def find_runs(folder: Path | str) -> list[Run]:
    """The learners' runs in or under a folder."""
    found = [Run(index.parent) for index in sorted(Path(folder).rglob("run.json"))]
    if not found:
        cure = f"; {suggestion(str(folder), NAMES)}"
        raise YatzyError(
            f"{folder} holds no run: name folders that `train` wrote, robot files or "
            f"built-in agents{'' if Path(folder).exists() else cure}"
        )
    return [run for run in found if "entrants" not in run.settings()]


def across_seeds(scores: Sequence[float], is_share: bool) -> tuple[float, list[float] | None]:
    """The mean and its interval. One seed has none."""
    mean = Mean().add(np.array(scores))
    if mean.count < 2:
        return mean.mean, None
    return mean.mean, np.clip(mean.ci95, 0, 1 if is_share else np.inf).tolist()


def _trained_with(run: Run) -> dict[str, Any]:
    """A run's settings, without running a user's code. Edited code makes another config."""
    index, settings = run.read(), run.settings()
    settings = index.get("config") or (
        run.config().model_dump() if settings["learner"] in CONFIGS else settings
    )
    code = index.get("code", {})
    short = sources.without_folders({key: settings[key] for key in code if key in settings})
    return settings | short | ({"code": code} if code else {})


def _curve(curves: list[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    by_steps = [{point["steps"]: point for point in curve} for curve in curves]
    merged = []
    for steps in sorted(set.intersection(*map(set, by_steps))):
        points = [curve[steps] for curve in by_steps]
        score, ci95 = across_seeds([point["score"] for point in points], "win_share" in points[0])
        seconds = float(np.mean([point["seconds"] for point in points]))
        merged.append({"steps": steps, "seconds": seconds, "score": score, "ci95": ci95})
    return merged


def _group(name: str, config: dict[str, Any], results: list[Any], curves: list[Any]) -> Group:
    """For each seed, any solo result and a curve, which is empty for an untrained agent."""
    plays_to_win = bool(curves[0]) and "win_share" in curves[0][-1]
    measured = [
        (curve[-1]["score"], curve[-1]["ci95"])
        if plays_to_win or not result
        else (result["adjusted_mean"], result["adjusted_ci95"])
        for result, curve in zip(results, curves, strict=True)
    ]
    scores, intervals = map(list, zip(*measured, strict=True))
    mean, ci95 = across_seeds(scores, plays_to_win)
    return {
        "name": name,
        "config": config,
        "measure": "win share" if plays_to_win else "solo mean",
        "against": sorted(rivals(config)) if plays_to_win else [],
        "last_points": len(scores) * plays_to_win,
        "scores": scores,
        "score_intervals": intervals,
        "mean": mean,
        "ci95": ci95,
        "seconds": float(np.mean([x[-1]["seconds"] for x in curves])) if curves[0] else None,
        "curve": _curve(curves),
    }


def _run_group(settings: dict[str, Any], by_seed: dict[int, Run], name: str) -> Group:
    indexes = [run.read() for run in by_seed.values()]
    group = _group(
        name,
        settings,
        [index["result"] for index in indexes],
        [index["curve"] for index in indexes],
    )
    exported = sum(
        bool(x["result"]) and run.robot.exists()
        for x, run in zip(indexes, by_seed.values(), strict=True)
    )
    group["last_points"] = group["last_points"] or sum(not x["result"] for x in indexes)
    runs = [str(run.folder) for run in by_seed.values()]
    return group | {"exported": exported, "seeds": list(by_seed), "runs": runs}


def _is_agent(source: Any) -> bool:
    """A folder wins over a built-in name, since this reads runs first of all."""
    name = split_level(name_of(source))[0]
    is_named = name in NAMES or name.endswith(".onnx") or is_users(name)
    return not isinstance(source, str | os.PathLike) or (is_named and not os.path.isdir(source))  # noqa: PTH112


def _agent_group(source: Any, name: str) -> Group:
    """A robot's file holds its run's curve and result. Any other agent is measured now."""
    agent: Any = source if is_users_bot(source) else load(source)
    if is_trained := isinstance(agent, Robot) and agent.level == LEVELS[-1] and bool(agent.curve):
        config, result = json.loads(agent.metadata["config"]), agent.strength
    else:
        config, result = {"learner": name}, (measured := evaluate(agent)).headline()
    config["rules"] = (agent if is_trained else measured).rules.stored()
    own = {"exported": int(isinstance(agent, Robot)), "seeds": [config.get("seed", 0)], "runs": []}
    return _group(name, config, [result], [agent.curve if is_trained else []]) | own


def _optimum(group: Group) -> float | None:
    if group["measure"] != "solo mean":
        return None
    return solution(group["config"]["rules"]).expected_total(
        group["config"].get("start_card") or {}
    )


def _labelled(given: Any) -> list[tuple[str | None, Path | str]]:
    if isinstance(given, Mapping):
        return [(str(label), source) for label, source in given.items()]
    found: list[tuple[str | None, Any]] = []
    for source in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        label, _, rest = name_of(source).partition("=")
        has_label = label and rest and not os.path.exists(source)  # noqa: PTH110
        found.append((label, rest) if has_label else (None, source))
    return found


def _game(group: Group) -> str:
    config = group["config"]
    game = [group["measure"], group["against"], config["rules"], config.get("start_card") or []]
    return json.dumps(game, sort_keys=True)


def _differences(groups: list[Group]) -> list[dict[str, Any]]:
    """Between every two groups that were measured on the same game, against the same rivals."""
    return [
        {
            "groups": [first["name"], second["name"]],
            "measure": first["measure"],
            "difference": first["mean"] - second["mean"],
            "ci95": difference_interval(first["scores"], second["scores"]),
        }
        for first, second in itertools.combinations(groups, 2)
        if _game(first) == _game(second)
    ]


def _between_seeds(group: Group) -> list[dict[str, Any]]:
    """Each seed is measured on dice of its own, so two runs' errors are independent."""
    runs = zip(group["seeds"], group["scores"], group["score_intervals"], strict=True)
    return [
        {"seeds": [seed, other], "difference": a - b, "ci95": independent_difference(a, x, b, y)}
        for (seed, a, x), (other, b, y) in itertools.combinations(runs, 2)
    ]


class Comparison(PlottedResult, DictResult):
    """Groups of runs and their differences, as `yatzy compare --json` prints them."""

    kind = "comparison"

    def __repr__(self) -> str:
        means = [
            f"{x['name']} {with_interval(x['mean'], x['ci95'], '.4g')}" for x in self["groups"]
        ]
        return f"<Comparison: {first_few(means, 3)}>"


def compare(folders: Any) -> Comparison:
    """Group finished runs by config, with intervals across seeds and between groups.

    `folders` is one or several, and any agent may stand among them. To name one, write
    "LABEL=FOLDER", or give a mapping from labels. Unfinished runs, and repeats of a seed, are
    listed under `left_out` and not counted.
    """
    groups: dict[str, dict[int, Run]] = {}
    left_out, settings, label_of, seen = {}, {}, dict[str, str](), set[Path]()
    given = _labelled(folders)
    entries = [_agent_group(x, label or name_of(x)) for label, x in given if _is_agent(x)]
    for label, folder in (each for each in given if not _is_agent(each[1])):
        for run in find_runs(folder):
            config, curve = _trained_with(run), run.read()["curve"]
            own = {key: value for key, value in config.items() if key not in _INCIDENTAL}
            settings[key := json.dumps(own, sort_keys=True)] = own
            if label and label_of.setdefault(key, label) != label:
                raise YatzyError(
                    f"{label_of[key]} and {label} have one config: give them one label"
                )
            if run.folder.resolve() in seen:
                continue
            seen.add(run.folder.resolve())
            if not curve or curve[-1]["steps"] < config["steps"]:
                left_out[str(run.folder)] = "it is unfinished"
            elif (first := groups.setdefault(key, {}).setdefault(config["seed"], run)) is not run:
                left_out[str(run.folder)] = f"it repeats the config and seed of {first.folder}"
    if not (groups or entries):
        raise YatzyError(
            f"none of these runs is finished: train them with {argument('resume', True)}"
        )
    labels = _labels(groups, settings, label_of)
    entries += [_run_group(settings[x], dict(sorted(groups[x].items())), labels[x]) for x in groups]
    names = Counter(entry["name"] for entry in entries)
    for entry in entries:
        if names[entry["name"]] > 1 and not entry["runs"] and entry["name"] in NAMES:
            entry["name"] += " (shipped)"
        entry["optimum"] = _optimum(entry)
    ((name, count),) = Counter(entry["name"] for entry in entries).most_common(1)
    if count > 1 and name in {label or name_of(source) for label, source in given}:
        raise YatzyError(f"{name} names two different things: give each a label of its own")
    entries.sort(key=lambda entry: (_game(entry), entry["ci95"] is None, -entry["mean"]))
    result = Comparison(groups=entries, differences=_differences(entries), left_out=left_out)
    if len(entries) == 1 and len(entries[0]["seeds"]) > 1:
        result["between_seeds"] = _between_seeds(entries[0])
    return result


def _labels(
    groups: dict[str, dict[int, Run]], settings: dict[str, Any], given: dict[str, str]
) -> dict[str, str]:
    """By the config's key. A label that was `given` to several configs comes before their own."""

    def runs(key: str) -> Runs:
        indexes = (run.read() for run in groups[key].values())
        chosen = next((index["chosen"] for index in indexes if "chosen" in index), None)
        return Runs(settings[key], [run.folder for run in groups[key].values()], chosen)

    found = {}
    for label in {given.get(key) for key in groups}:
        keys = [key for key in groups if given.get(key) == label]
        for key, own in zip(keys, labelled(list(map(runs, keys))), strict=True):
            found[key] = own if not label else label if len(keys) == 1 else f"{label}: {own}"
    return found
