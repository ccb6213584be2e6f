"""The learners by name. To add one, add its config to `config.CONFIGS` and its class here."""

from yatzy_agents.training.dqn import DQNLearner
from yatzy_agents.training.learner import Learner
from yatzy_agents.training.ppo import PPOLearner
from yatzy_agents.training.value import ValueLearner
from yatzy_agents.training.win import WinLearner

LEARNERS: dict[str, type[Learner]] = {
    "ppo": PPOLearner,
    "dqn": DQNLearner,
    "value": ValueLearner,
    "win": WinLearner,
}
