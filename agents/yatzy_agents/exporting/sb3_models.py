"""Makes an agent of a user's own stable-baselines3 model."""

import copy
import inspect
import logging
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.distributions import CategoricalDistribution
from torch import Tensor, nn

from yatzy_agents.exporting.sb3_training import learned_inputs, learned_rules, learned_statistics
from yatzy_agents.exporting.torch_modules import ModulePolicy
from yatzy_agents.graphs.policy import Policy
from yatzy_env import Games, action_masks, observations
from yatzy_env.envs.agent import RandomAgent
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike

_GAMES_CHECKED = 16
_TIE = 1e-5  # of a position's largest score: within it, rounding may choose either move
_USE_A_MODULE = "write a torch module that gives one score an action, and use from_torch"


class SB3Policy(ModulePolicy):
    """Its network is a copy of a model's policy."""


class _Logits(NamedTuple):
    scores: Tensor


class _KeepLogits(CategoricalDistribution):
    """Stands in for a policy's distribution, whose checks of its values cannot be exported."""

    def proba_distribution(self, action_logits: Tensor) -> Any:
        return _Logits(action_logits)


class _Actor(nn.Module):
    """The logits of an actor-critic policy, by the pass that its `predict` makes."""

    def __init__(self, policy: Any) -> None:
        super().__init__()
        stand_in = _KeepLogits(int(policy.action_space.n))
        replaced = {id(policy.action_dist): stand_in, id(policy.optimizer): None}
        self.policy = copy.deepcopy(policy, replaced)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.policy.get_distribution(inputs).scores


def from_sb3(model: Any, vec_normalize: Any, rules: RulesLike) -> Policy:
    policy: Any = model.policy if isinstance(model, BaseAlgorithm) else None
    is_actor = hasattr(policy, "action_dist") and not hasattr(policy, "lstm_actor")
    if not (is_actor or hasattr(policy, "q_net")):
        raise YatzyError(f"from_sb3 takes MaskablePPO, PPO, A2C or DQN, not {type(model).__name__}")
    rules = learned_rules(model, rules)
    learned = learned_inputs(model, rules)
    normalize = learned_statistics(model, vec_normalize, learned, rules)
    rows = _sample_rows(2 if learned.is_row else learned.seats, rules)
    inputs = (
        rows if learned.is_row else observations(rows, learned.seats, rules, learned.observation)
    )
    inputs = normalize.normalize_obs(inputs) if normalize else inputs
    try:
        network = _Actor(policy) if is_actor else copy.deepcopy(policy.q_net)
        agent = SB3Policy(network.cpu(), learned, normalize, rules).eval()
        scores = agent.in_batches(lambda batch: agent.scores(agent.reader(batch)), rows)
        masks = action_masks(rows, rules)
        shares = {
            method: _share_of_others(actions, scores, masks)
            for method, actions in _own_moves(model, inputs, masks, is_actor).items()
        }
    except Exception as error:  # a user's own policy may raise anything
        raise YatzyError(
            f"from_sb3 cannot run this model's policy ({type(error).__name__}: {error}): "
            f"{_USE_A_MODULE}"
        ) from error
    for method, share in shares.items():
        if share:
            raise YatzyError(
                f"in {share:.1%} of positions, this model's `{method}` chooses another move than "
                f"its {'get_distribution' if is_actor else 'q_net'} scores highest: make them "
                f"agree, or {_USE_A_MODULE}"
            )
    if not _takes_masks(model):
        illegal = np.mean(~masks[np.arange(len(rows)), scores.argmax(1)])
        logging.getLogger("yatzy_env").warning(
            f"This {type(model).__name__} learned without action masks, and from_sb3 adds them, so "
            f"its agent may score more than it did in training. Its own choice is outside the mask "
            f"in {illegal:.0%} of sampled positions. "
            "To learn with masks, use MaskablePPO from sb3-contrib."
        )
    agent.unit = "logits" if is_actor else "action values"
    return agent


def _sample_rows(seats: int, rules: Rules) -> np.ndarray:
    """Every position of some games of random play."""
    games, player, rows = Games(_GAMES_CHECKED, seats, 0, rules=rules), RandomAgent(0, rules), []
    while len(live := np.flatnonzero(~games.done)):
        rows.append(games.rows(live))
        games.step(player.act(rows[-1]), which=live)
    return np.vstack(rows)


def _takes_masks(model: Any) -> bool:
    return "action_masks" in inspect.signature(model.predict).parameters


def _own_moves(
    model: Any, inputs: np.ndarray, masks: np.ndarray, is_actor: bool
) -> dict[str, np.ndarray]:
    """By method. An actor learns through `forward`, which a subclass may change alone."""
    options = {"deterministic": True} | ({"action_masks": masks} if _takes_masks(model) else {})
    moves = {"predict": model.predict(inputs, **options)[0]}
    if is_actor:
        with torch.no_grad():
            tensor, _ = model.policy.obs_to_tensor(inputs)
            moves["forward"] = model.policy(tensor, **options)[0].cpu().numpy()
    return moves


def _share_of_others(actions: np.ndarray, scores: np.ndarray, masks: np.ndarray) -> float:
    """Of actions that are not the best legal one. A model without masks may choose an illegal
    one, which must then be the best of all."""
    each = np.arange(len(actions))
    rivals = masks | ~masks[each, actions, None]
    shortfall = np.where(rivals, scores, -np.inf).max(1) - scores[each, actions]
    return float(np.mean(~(shortfall <= _TIE * (1 + np.abs(scores).max(1)))))
