"""One network learns both seats of `YatzySelfPlay-v0`, from nothing but the result.

The game is cut to three rounds, so that it learns in seconds.
"""

import sys

import gymnasium
import torch
from torch import nn

import yatzy_agents
from yatzy_env import BOXES

START = {box: 0 for box in BOXES if box not in ("sixes", "small_straight", "chance")}
N_ENVS, N_STEPS, LEARNING_RATE, LAMBDA, ENTROPY = 256, 8, 1e-2, 0.7, 0.01


def network(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, 128), nn.SiLU(), nn.Linear(128, outputs))


def advantages_of(rewards, ended, seats, values):
    """How much better each move went than the critic expected, for the seat that made it.

    `rewards` and `ended` are [steps, games]. `seats` and `values` have one more step at the end.
    """
    advantages, ahead = torch.zeros_like(rewards), 0
    for t in reversed(range(len(rewards))):
        # The next value and advantage belong to whoever moves next. After a keep that is the same
        # seat. After a score it is the other, whose gain is this seat's loss: the sign changes.
        sign = torch.where(seats[t + 1] == seats[t], 1, -1)
        future = sign * (values[t + 1] + LAMBDA * ahead)
        # A reward is already that of the seat that moved, and nothing follows a game's end.
        ahead = advantages[t] = rewards[t] + ~ended[t] * future - values[t]
    return advantages


def main(updates=600):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    env = gymnasium.make_vec(
        "yatzy_env:YatzySelfPlay-v0", N_ENVS, autoreset_mode="same_step", start_card=START
    )
    width = env.single_observation_space.shape[0]
    actor, critic = network(width, env.single_action_space.n), network(width, 1)
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()])
    observations, info = env.reset(seed=0)
    for update in range(updates):
        seen, seats, moves = [torch.tensor(observations)], [torch.tensor(info["seat"])], []
        for _ in range(N_STEPS):
            logits = actor(seen[-1]).masked_fill(torch.tensor(info["action_mask"] == 0), -1e9)
            policy = torch.distributions.Categorical(logits=logits, validate_args=False)
            actions = policy.sample()
            observations, rewards, ended, _, info = env.step(actions.numpy())
            results = torch.tensor(rewards).float(), torch.tensor(ended)
            moves.append((policy.log_prob(actions), policy.entropy(), *results))
            seen.append(torch.tensor(observations))
            seats.append(torch.tensor(info["seat"]))
        log_chances, entropies, rewards, ended = map(torch.stack, zip(*moves, strict=True))
        values = critic(torch.stack(seen))[..., 0]  # each for the seat that is to move
        advantages = advantages_of(rewards, ended, seats, values.detach())
        errors = values[:-1] - (values[:-1].detach() + advantages)
        loss = (errors**2 / 2 - advantages * log_chances - ENTROPY * entropies).mean()
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    agent = yatzy_agents.from_torch(actor)
    result = yatzy_agents.duel(agent, "optimal", games=2000, seed=0, start_card=START)
    print("win share against optimal", result.adjusted.mean)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
