"""Makes an agent of a user's own stable-baselines3 model."""

import copy
import logging
from typing import Any

from torch import nn

from yatzy_agents.graphs.modules import ModulePolicy
from yatzy_agents.graphs.policy import Policy
from yatzy_env.engine import features
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.rows import row_bounds


def _seats_by_shape(rules: Rules) -> dict[tuple[int, ...], int]:
    return {(features.width(seats, rules),): seats for seats in (1, 2)}


class SB3Policy(ModulePolicy):
    def __init__(
        self, network: nn.Module, shape: tuple[int, ...], normalize: Any, rules: RulesLike = None
    ) -> None:
        super().__init__(network, _seats_by_shape(Rules.named(rules)).get(shape), normalize, rules)


def _check_unnormalized(model: Any, rules: Rules) -> None:
    """A saved model keeps the last observations that it saw, but not their `VecNormalize`."""
    seen, seats = (
        getattr(model, "_last_obs", None),
        _seats_by_shape(rules).get(model.observation_space.shape),
    )
    low, high = features.bounds(seats, rules) if seats else row_bounds(rules)
    if seen is not None and ((seen < low) | (seen > high)).any():
        raise YatzyError(
            "this model learned on changed observations, as under VecNormalize, and would play "
            "wrongly without them: pass its statistics, as from_sb3(model, VecNormalize.load(...))"
        )


def _rules_of(model: Any, asked: RulesLike) -> Rules:
    """Those of the model's own environment, if it still has one."""
    env = getattr(model, "env", None)
    own = env.get_attr("rules", [0])[0] if env is not None and env.has_attr("rules") else None
    if own is None and asked is None:
        logging.getLogger("yatzy_env").warning(
            "This model has no environment, so it is taken to play forced-joker: "
            "say which rules it learned with from_sb3(model, rules=...)."
        )
    rules = Rules.named(own if asked is None else asked)
    rules.require(own or rules, "the model")
    return rules


def from_sb3(model: Any, vec_normalize: Any = None, rules: RulesLike = None) -> Policy:
    rules = _rules_of(model, rules)
    policy = getattr(model, "policy", None)
    shape = getattr(getattr(model, "observation_space", None), "shape", None)
    shapes = (*_seats_by_shape(rules), (rules.row_width,))
    if shape not in shapes or getattr(model.action_space, "n", 0) != rules.n_actions:
        raise YatzyError(
            "from_sb3 needs a model trained on Yatzy-v0's or YatzyDuel-v0's own observation, "
            f"under the rules {rules}; pass `rules=` if it played others"
        )
    source: Any = policy
    if hasattr(policy, "mlp_extractor") and not hasattr(policy, "lstm_actor"):
        parts = [source.pi_features_extractor, source.mlp_extractor.policy_net, source.action_net]
    elif hasattr(policy, "q_net"):
        parts = [source.q_net.features_extractor, source.q_net.q_net]
    else:
        raise YatzyError(f"from_sb3 takes MaskablePPO, PPO, A2C or DQN, not {type(model).__name__}")
    normalize = vec_normalize or model.get_vec_normalize_env()
    if normalize is None:
        _check_unnormalized(model, rules)
    network = copy.deepcopy(nn.Sequential(*parts)).cpu()
    agent = SB3Policy(
        network, shape, normalize if normalize and normalize.norm_obs else None, rules
    )
    agent.unit = "action values" if hasattr(policy, "q_net") else "logits"
    return agent.eval()
