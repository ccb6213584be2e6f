"""Clone a student from a dataset, and export it:

yatzy dataset optimal --games 60000 --out optimal.npz
python examples/imitation.py optimal.npz student.onnx
"""

import sys

import numpy as np
import torch
from torch import nn

import yatzy_agents
from yatzy_env import ACTION_KEEP, KEEPS, ROLLS, observations

BATCH, LEARNING_RATE = 1024, 4e-3
SOFTNESS = 0.7  # in points: moves this close to the best are nearly as good an answer


def perceptron(inputs, outputs, width=192):
    hidden = [nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU()]
    return nn.Sequential(*hidden, nn.Linear(width, outputs))


class Student(nn.Module):
    """A keep's worth does not depend on the dice thrown away, so one part scores every keep from
    the card alone, and the roll picks its actions among those. Another part scores the boxes."""

    def __init__(self):
        super().__init__()
        self.keeps, self.boxes = perceptron(18 + 3, len(KEEPS)), perceptron(72, 13)
        self.register_buffer("rolls", torch.eye(6)[torch.tensor(ROLLS) - 1].flatten(1))
        self.register_buffer("action_keep", torch.tensor(ACTION_KEEP.astype(np.int64)))

    def forward(self, features):  # docs/environments.md lists the columns
        roll = (features[:, 32:62] @ self.rolls.T).argmax(1)
        keeps = self.keeps(torch.cat([features[:, :18], features[:, 69:]], 1) * 2 - 1)
        return torch.cat([keeps.gather(1, self.action_keep[roll]), self.boxes(features * 2 - 1)], 1)


def main(dataset, out, epochs=6, games=20_000):
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # the tiny chances of poor moves would slow every product
    data = np.load(dataset)
    features, masks = torch.from_numpy(observations(data["rows"])), torch.from_numpy(data["masks"])
    values = torch.from_numpy(data["action_values"])
    student, updates = Student(), int(epochs) * -(-len(masks) // BATCH)
    optimizer = torch.optim.Adam(student.parameters(), betas=(0.9, 0.99))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, updates, pct_start=0.05
    )
    for _ in range(int(epochs)):
        for chosen in torch.randperm(len(masks)).split(BATCH):
            scores, wanted = (
                each.masked_fill(~masks[chosen], -1e4)
                for each in (student(features[chosen]), values[chosen] / SOFTNESS)
            )
            optimizer.zero_grad()
            nn.functional.cross_entropy(scores, wanted.softmax(1)).backward()
            optimizer.step()
            schedule.step()
    measured = yatzy_agents.export(yatzy_agents.from_torch(student), out, int(games))
    print("interval", measured["adjusted_ci95"], "mean", measured["adjusted_mean"])


if __name__ == "__main__":
    main(*sys.argv[1:])
