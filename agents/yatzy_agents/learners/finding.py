"""Finds a config's learner. Ours pass the same checks as a user's."""

import inspect
import pkgutil
from typing import Any

from yatzy_agents.bots import user_code
from yatzy_agents.extras import require
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_env.errors import YatzyError

#: Each is imported only when it is used, since stable-baselines3 takes time and memory.
LEARNERS = {
    "ppo": "ppo:PPOLearner",
    "sb3-ppo": "sb3_ppo:MaskablePPOLearner",
    "dqn": "dqn:DQNLearner",
    "value": "value:ValueLearner",
    "win": "win:WinLearner",
    "selfplay": "selfplay:SelfPlayLearner",
}


def learner_class(name: str) -> Any:
    """The subclass of `Learner` that a config's `learner` stands for."""
    require("train")
    from yatzy_agents.learners.learner import Learner

    ours = LEARNERS.get(name) and f"yatzy_agents.learners.{LEARNERS[name]}"
    found = pkgutil.resolve_name(ours) if ours else user_code.find(name, "learner")
    if isinstance(found, Learner):
        raise YatzyError(f"a run builds its own learner: give the class {type(found).__name__}")
    if not (inspect.isclass(found) and issubclass(found, Learner)):
        raise YatzyError(
            f"the learner {name} must be a subclass of yatzy_agents.learners.learner.Learner"
        )
    if not (inspect.isclass(found.Config) and issubclass(found.Config, LearnerConfig)):
        raise YatzyError(
            f"the learner {name} must declare its settings as "
            f"`class Config({found.__mro__[1].__name__}.Config)`"
        )
    for method in ("make_policy", "advance"):
        if getattr(found, method) is getattr(Learner, method):
            raise YatzyError(f"the learner {name} lacks the method {method}: add it")
    if inspect.isfunction(inspect.getattr_static(found, "make_policy")):
        raise YatzyError(f"the learner {name} needs @staticmethod on make_policy(config)")
    return found
