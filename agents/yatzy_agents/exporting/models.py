"""Makes agents of users' own models. Importing this needs no torch; calling it does."""

from typing import Any

from yatzy_env.rules import RulesLike


def from_torch(
    module: Any, observation: str | None = None, rules: RulesLike = None, seats: int | None = None
) -> Any:
    """An agent that plays a copy of a module's best legal action, and that `export` accepts.

    The module takes the environment's `observation` as float32 [n, width], and gives one score an
    action. That is "features" by default, or "raw" or "position". It must be named where two are
    equally wide. Whether the module reads one seat's observation or two is found by trying, unless
    `seats` says so. With two it counts as playing to win.
    """
    from yatzy_agents.exporting import torch_modules

    return torch_modules.from_torch(module, observation, rules, seats)


def from_sb3(model: Any, vec_normalize: Any = None, rules: RulesLike = None) -> Any:
    """An agent that plays a trained model's best legal action, and that `export` accepts.

    It takes MaskablePPO, PPO, A2C and DQN, trained on any observation. `vec_normalize` is the
    `VecNormalize` of the training; by default, the one around the model's own environment.
    `rules` are by default those that the model learned. The agent's moves are checked against the
    model's own, and a model that it would not play as it learned is refused.
    """
    from yatzy_agents.exporting import sb3_models

    return sb3_models.from_sb3(model, vec_normalize, rules)
