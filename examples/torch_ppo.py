"""PPO in one file of PyTorch, on the Gymnasium vector environment."""

import sys

import gymnasium
import torch
from torch import nn

import yatzy_agents
from yatzy_env import action_masks, observations

N_ENVS, N_STEPS, MINIBATCHES = 512, 8, 8
LEARNING_RATE, LAMBDA, CLIP, ENTROPY, REWARD_SCALE = 4e-3, 0.5, 0.2, 0.03, 0.02


class Network(nn.Sequential):
    def __init__(self, width):
        super().__init__(
            nn.Linear(width, 128), nn.SiLU(), nn.Linear(128, 128), nn.SiLU(), nn.Linear(128, 45)
        )

    def judge(self, observations, masks):
        out = self(observations)
        logits = out[:, 1:].masked_fill(masks == 0, -1e9)
        return torch.distributions.Categorical(logits=logits, validate_args=False), out[:, 0]

    @torch.no_grad()
    def act(self, rows):  # this makes it an agent
        policy, _ = self.judge(torch.tensor(observations(rows)), torch.tensor(action_masks(rows)))
        return policy.mode.numpy()


def main(steps=1_000_000):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    env = gymnasium.make_vec(
        "yatzy_env:Yatzy-v0", N_ENVS, autoreset_mode="same_step", on_illegal="raise"
    )
    network = Network(env.single_observation_space.shape[0])
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    observation, info = env.reset(seed=0)
    updates = steps // (N_ENVS * N_STEPS)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        rollout = []
        with torch.no_grad():
            for _ in range(N_STEPS):
                seen = torch.tensor(observation), torch.tensor(info["action_mask"])
                policy, value = network.judge(*seen)
                action = policy.sample()
                observation, reward, done, _, info = env.step(action.numpy())
                result = torch.tensor(reward * REWARD_SCALE).float(), torch.tensor(~done)
                rollout.append((*seen, action, policy.log_prob(action), value, *result))
            next_value = network(torch.tensor(observation))[:, 0]
        *taken, values, rewards, goes_on = map(torch.stack, zip(*rollout, strict=True))
        advantages, ahead = torch.zeros_like(values), 0
        for t in reversed(range(N_STEPS)):
            ahead = advantages[t] = (
                rewards[t] + goes_on[t] * (next_value + LAMBDA * ahead) - values[t]
            )
            next_value = values[t]
        samples = [part.flatten(0, 1) for part in (*taken, advantages, advantages + values)]
        for chosen in torch.randperm(N_ENVS * N_STEPS).chunk(MINIBATCHES):
            seen, masks, actions, old_log_prob, advantage, target = (s[chosen] for s in samples)
            policy, value = network.judge(seen, masks)
            advantage = (advantage - advantage.mean()) / advantage.std()
            ratio = (policy.log_prob(actions) - old_log_prob).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = (0.5 * (value - target) ** 2 - gain - ENTROPY * policy.entropy()).mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
    print("wins against greedy", yatzy_agents.duel(network, "greedy", games=100).adjusted.mean)
    print("mean", yatzy_agents.evaluate(network, games=500).adjusted.mean)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
