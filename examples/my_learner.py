"""A learner of your own, Q-learning. Train it with: yatzy train examples/my_learner.yaml"""

import torch

from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.learners.episodes import EpisodeLearner


class QLearner(EpisodeLearner):
    given = "rewards, and each move's points"

    class Config(EpisodeLearner.Config):  # its own settings, and defaults for two of ours
        steps: int = 3_000_000
        learning_rate: float = 3e-3
        noise: float = 0.03  # on the values at first, to explore

    @staticmethod
    def make_policy(config):  # or yatzy_agents.from_torch(module, rules=config.rules)
        return MovePolicy(config.layers, duel=bool(config.opponent), rules=config.rules)

    def advance(self):
        values = self.policy(self.rows())  # [n_envs, actions], and lowest where illegal
        noise = self.between(self.config.noise, 0) * torch.randn_like(values)
        actions = (values + noise).argmax(1)
        rewards, done = self.play(actions)
        with torch.no_grad():
            targets = rewards + ~done * self.policy(self.rows()).amax(1)
        played = values.gather(1, actions[:, None])[:, 0]
        return self.learn_from(torch.nn.functional.mse_loss(played, targets))
