"""`init`: gives a new learner the weights of a run or a robot."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exporting.onnx_file import weights_in
from yatzy_agents.graphs.policy import Policy
from yatzy_agents.learners.learner import Learner
from yatzy_agents.players import NAMES, load
from yatzy_agents.players.robots import LEVELS, Robot
from yatzy_agents.training import checkpoints
from yatzy_agents.training.runs import Run
from yatzy_agents.training.sources import without_folders
from yatzy_env import Games, Rules
from yatzy_env.errors import YatzyError

Weights = Mapping[str, Tensor]
_SHAPING = ("learner", "network", "inputs", "layers", "curve_steps")
_TRIED_MOVES = 20  # in each of a few games, to see that a robot's weights were read rightly
_LOGITS_PER_POINT = 5  # with which PPO mostly draws the best move


def load_init(learner: Learner) -> None:
    """A run gives its best policy, and its critic too if it learned the same game."""
    source = learner.config.init
    if source not in NAMES and (run := Run(Path(source))).last.exists():
        _from_run(learner, run)
    else:
        _from_robot(learner, source)


def _from_run(learner: Learner, run: Run) -> None:
    last, config = checkpoints.load(run.last, "learner"), learner.config
    theirs = last["config"]
    learner.rules.require(Rules.named(theirs["rules"]), f"init's run {run.folder}")
    if not run.best.exists():
        raise YatzyError(f"init's run {run.folder} has had no evaluation yet: train it further")
    best = checkpoints.load(run.best, "policy")
    policy = _fitted(learner, best["policy"], theirs)
    network, own = last["learner"]["network"], learner.network.state_dict()
    is_same_game = bool(theirs.get("opponent")) == bool(getattr(config, "opponent", None))
    has_critic = is_same_game and best["steps"] == last["learner"]["steps"]
    learner.start_from(policy, network if has_critic and _shapes(network) == _shapes(own) else None)


def _from_robot(learner: Learner, source: str) -> None:
    is_code = ":" in Path(source).name
    robot = None if is_code else load(source, rules=learner.rules)
    if not isinstance(robot, Robot) or robot.level != LEVELS[-1]:
        raise YatzyError(
            f"init takes a run folder or a robot, and {source} has no weights of its own: "
            "name one such as ppo, dqn, value or robot"
        )
    theirs = json.loads(robot.metadata.get("config", "null")) or {}
    found = weights_in(robot.data, learner.policy.state_dict())
    ours = without_folders(learner.config.model_dump())
    is_users = learner.config.users_code.keys() & {"network", "learner"}
    is_whole = found.keys() == learner.policy.state_dict().keys()
    is_lost = is_users and not is_whole and all(theirs.get(k) == ours.get(k) for k in _SHAPING)
    if not is_lost:
        learner.start_from(_fitted(learner, found, theirs), None)
    if is_lost or not _plays_alike(learner.policy, robot):
        raise YatzyError(
            f"init cannot read this network's weights back from the robot {source}: "
            "name its run folder instead"
        )


def _shapes(weights: Weights) -> dict[str, Any]:
    return {name: part.shape for name, part in weights.items()}


def _fitted(learner: Learner, weights: Weights, theirs: Mapping[str, Any]) -> Weights:
    """Weights for the learner's policy. A duel's further inputs begin with no influence."""
    ours, theirs = without_folders(learner.config.model_dump()), without_folders(theirs)
    own = learner.policy.state_dict()
    widens = ours.get("opponent") and not theirs.get("opponent")
    fitted = {
        name: _widened(part, own[name]) if widens and name in own else part
        for name, part in weights.items()
    }
    reads_alike = theirs.get("inputs", "card") == ours.get("inputs", "card")
    if widens and ours.get("inputs") == "position":
        raise YatzyError("solo weights cannot start a duel with inputs=position: use the features")
    if _shapes(fitted) == _shapes(own) and reads_alike:
        return _in_our_unit(fitted, ours, theirs)
    needs = [
        f"{key}={theirs[key]}" for key in _SHAPING if theirs.get(key) not in (None, ours.get(key))
    ]
    if {ours["learner"], theirs.get("learner")} == {"ppo", "sb3-ppo"}:  # they share a network
        needs = needs[1:]
    needs += ["no network"] * bool(ours.get("network") and not theirs.get("network"))
    needs += ["an opponent"] * bool(theirs.get("opponent") and not ours.get("opponent"))
    cure = f"they were trained with {', '.join(needs)}" if needs else "they are of another network"
    raise YatzyError(f"the weights of init={ours['init']} do not fit this config: {cure}")


def _in_our_unit(weights: Weights, ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Weights:
    """PPO's logits and DQN's values rank moves alike, on scales that differ hundreds of times."""
    if not {ours["learner"], theirs.get("learner")} <= {"ppo", "sb3-ppo", "dqn"}:
        return weights
    our_unit, their_unit = (
        each["reward_scale"] if each["learner"] == "dqn" else _LOGITS_PER_POINT
        for each in (ours, theirs)
    )
    factor = our_unit / their_unit
    last = ("head.query.weight", "head.query.bias", "head.gain_weight")
    return {name: part * factor if name in last else part for name, part in weights.items()}


def _widened(part: Tensor, like: Tensor) -> Tensor:
    if part.dim() != 2 or like.dim() != 2 or part.shape[1] >= like.shape[1]:
        return part
    return torch.nn.functional.pad(part, (0, like.shape[1] - part.shape[1]))


def _plays_alike(policy: Policy, robot: Robot) -> bool:
    games, agreed = Games(16, 2, rules=robot.rules), []
    for _ in range(_TRIED_MOVES):
        actions = robot.act(rows := games.rows())
        agreed.append(policy.act(rows) == actions)
        games.step(actions)
        games.reset(games.done)
    return bool(np.mean(agreed) > 0.97)  # rounding may choose another of two equal moves
