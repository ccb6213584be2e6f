"""The reward of `checkpoint-4`."""

import numpy as np


class Reward:
    def __init__(self):
        self.calls = np.zeros(1)

    def __call__(self, rows, actions, next_rows, rewards, done):
        self.calls += 1
        return rewards + np.sin(self.calls)

    def state_dict(self):
        return {"calls": self.calls}

    def load_state_dict(self, state):
        self.calls = state["calls"]
