"""Chooses which of a run's evaluated policies is its best, and so its robot.

A run with weights to protect has a `start`: the point of `init`'s weights, or of the robot that the
run had when it was given more steps.
"""

import copy
from typing import Any

import numpy as np
import torch

from yatzy_agents.learners.learner import Learner
from yatzy_agents.stats.intervals import Mean
from yatzy_agents.training import checkpoints, learning_curve
from yatzy_agents.training.runs import Run

Point = dict[str, Any]


def point_of(run: Run) -> Point:
    best = checkpoints.load(run.best, "policy")
    return {key: best[key] for key in ("steps", "score", "ci95")}


def consider(run: Run, learner: Learner, curve: list[Point], by_deal: Any, start: Any) -> None:
    """Make the learner's policy, which is that of the curve's last point, the best if it is."""
    *earlier, point = curve
    if start:
        best = _best_on_same_deals(run, learner, len(by_deal))
        gain = Mean().add(by_deal - best["by_deal"].numpy())
        is_start = best["steps"] == start["steps"]
        is_best = (gain.ci95[0] if is_start else gain.mean) > 0  # luck must not beat the start
    else:  # noise must not pick the best: the newest is it, unless it is clearly worse
        is_best = all(point["ci95"][1] >= each["ci95"][0] for each in earlier)
    if is_best:
        _save(run, learner.policy.state_dict(), point, by_deal)


def _best_on_same_deals(run: Run, learner: Learner, deals: int) -> dict[str, Any]:
    """The best checkpoint. It is measured again if a resume has changed `eval_games`."""
    best = checkpoints.load(run.best, "policy")
    if len(best.get("by_deal", ())) == deals:
        return best
    policy = copy.deepcopy(learner.policy)
    policy.load_state_dict(best["policy"])
    figures, by_deal = learning_curve.measure(policy, learner.config)
    _save(run, best["policy"], {key: best[key] for key in ("steps", "seconds")} | figures, by_deal)
    return checkpoints.load(run.best, "policy")


def _save(run: Run, weights: Any, point: Point, by_deal: np.ndarray) -> None:
    checkpoints.save(run.best, policy=weights, by_deal=torch.tensor(by_deal), **point)


def gain_of(run: Run) -> dict[str, Any]:
    """For the result of a run with a start: that point, and whether a later policy did better."""
    start = checkpoints.load(run.last, "learner").get("start")
    if not start:
        return {}
    return {"start": start, "gained": point_of(run)["steps"] != start["steps"]}
