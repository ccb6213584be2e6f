import numpy as np

from yatzy_env import action_masks


class Bot:
    def __init__(self, seed, rules):
        self.random, self.rules = np.random.default_rng(seed), rules

    def act(self, rows):
        masks = action_masks(rows, self.rules)
        return (masks * (1 + self.random.random(masks.shape))).argmax(1)
