"""Batched self-play through `Games`, against a pool of the learner's past selves.

The only reward is the result. The game is cut to three rounds, so that it learns in seconds.
"""

import copy
import sys

import numpy as np
import torch
from torch import nn

from yatzy_env import BOXES, Games

START = {box: 0 for box in BOXES if box not in ("sixes", "small_straight", "chance")}


def policy(network, games, which):
    logits = network(torch.tensor(games.observations(which)))
    return torch.distributions.Categorical(
        logits=logits.masked_fill(torch.tensor(~games.masks(which)), -1e9)
    )


def play(games, learner, opponent):
    """The learner's result in each game, and the summed log-chances of its moves."""
    games.reset()
    slots = np.arange(len(games))
    seat, log_chance = slots % 2, torch.zeros(len(games))
    while not games.done.all():
        for network, side in ((learner, seat), (opponent, 1 - seat)):
            if len(which := slots[(games.seat == side) & ~games.done]):
                moves = policy(network, games, which)
                actions = moves.sample()
                games.step(actions.numpy(), which=which)
                if network is learner:
                    log_chance = log_chance.index_add(
                        0, torch.tensor(which), moves.log_prob(actions)
                    )
    return torch.tensor(
        np.sign(games.totals[slots, seat] - games.totals[slots, 1 - seat])
    ).float(), log_chance


def main(updates=150):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    games, rng = Games(512, seats=2, seed=0, start_card=START), np.random.default_rng(0)
    learner = nn.Sequential(
        nn.Linear(games.observations().shape[1], 64), nn.SiLU(), nn.Linear(64, 44)
    )
    optimizer, pool = torch.optim.Adam(learner.parameters(), 1e-2), []
    for update in range(updates):
        if update % 10 == 0:
            pool.append(copy.deepcopy(learner).requires_grad_(False))
        results, log_chance = play(games, learner, pool[rng.integers(len(pool))])
        optimizer.zero_grad()
        (-(results - results.mean()) * log_chance).mean().backward()
        optimizer.step()
    results, _ = play(Games(4096, seats=2, seed=1, start_card=START), learner, pool[0])
    print("win share against its first self", (results.mean().item() + 1) / 2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
