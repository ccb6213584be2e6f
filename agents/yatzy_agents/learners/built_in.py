"""The learners by name. A user's own needs no entry here: a config names its file."""

from yatzy_agents.learners.dqn import DQNLearner
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.ppo import PPOLearner
from yatzy_agents.learners.selfplay import SelfPlayLearner
from yatzy_agents.learners.value import ValueLearner
from yatzy_agents.learners.win import WinLearner

LEARNERS: dict[str, type[Learner]] = {
    "ppo": PPOLearner,
    "dqn": DQNLearner,
    "value": ValueLearner,
    "win": WinLearner,
    "selfplay": SelfPlayLearner,
}
