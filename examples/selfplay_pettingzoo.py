"""Self-play through PettingZoo: one agent takes both seats."""

from collections import Counter

import yatzy_agents
import yatzy_env

agent = yatzy_agents.load("robot")
env = yatzy_env.aec_env(observation="position", on_illegal="raise")
results, totals = Counter(), []
for game in range(50):
    env.reset(seed=0, options={"game": game})
    for player in env.agent_iter():  # the same player comes up to three times in a row
        seen, reward, terminated, _, info = env.last()
        if terminated:
            results[player] += reward
            totals.append(info["total"])
        env.step(None if terminated else agent.act(seen["observation"][None])[0])
print("wins less losses", dict(results))
print("mean", sum(totals) / len(totals))
