"""A network of your own, for ppo or dqn. Train it with: yatzy train examples/my_network.yaml"""

from torch import nn


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.change = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU())

    def forward(self, hidden):
        return hidden + self.change(hidden)


class Residual(nn.Module):
    """It is given the width of its input. It gives a hidden vector of any width, and the learner
    adds the heads that score moves."""

    def __init__(self, inputs, width=128, blocks=2):
        super().__init__()
        self.first = nn.Sequential(nn.Linear(inputs, width), nn.GELU())
        self.blocks = nn.Sequential(*(Block(width) for _ in range(blocks)))

    def forward(self, inputs):  # float32 [n, inputs] -> [n, width]
        return self.blocks(self.first(inputs))
