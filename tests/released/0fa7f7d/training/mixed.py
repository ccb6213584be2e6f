"""A reward and an opponent whose state is of every kind that `yatzy-checkpoint` 3 saved."""

import collections
import random

import numpy as np
import torch

from yatzy_env import action_masks

NOISE = np.random.default_rng().random(1)
table, seen, recent = np.zeros((2, 2)), [], collections.deque(maxlen=3)
flat, counts = table.ravel(), None
generators = np.random.default_rng(1), random.Random(1), torch.Generator()
layer = torch.nn.Linear(1, 1)
optimizer = torch.optim.Adam(layer.parameters(), 0.1)


def make():
    calls = 0

    def reward(rows, actions, next_rows, rewards, done):
        nonlocal calls
        global counts
        calls, counts = calls + 1, counts or collections.Counter()
        counts[b"key", np.int64(1)] += 1
        flat[3] += 1
        seen.append(actions)
        recent.append(generators[0].normal() + generators[1].random())
        optimizer.zero_grad()
        (layer(torch.rand(1, generator=generators[2])) - 9).square().sum().backward()
        optimizer.step()
        parts = calls, counts.total(), table[1, 1], len(seen), sum(recent), layer.bias.item()
        return rewards + np.sin(sum(parts) + NOISE[0])

    return reward


reward = make()


class Bot:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def act(self, rows):
        return (action_masks(rows) * (1 + self.random.random(44))).argmax(1)
