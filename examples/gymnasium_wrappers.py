"""Gymnasium's RecordVideo (it needs moviepy), RecordEpisodeStatistics and AsyncVectorEnv."""

import gymnasium
import numpy as np
from gymnasium.wrappers import RecordEpisodeStatistics, RecordVideo, vector

import yatzy_agents

SETTINGS = {"observation": "position", "on_illegal": "raise"}


def main():
    agent = yatzy_agents.load("heuristic")
    env = gymnasium.make(
        "yatzy_env:YatzyDuel-v0", opponent=agent, render_mode="rgb_array", **SETTINGS
    )
    env = RecordEpisodeStatistics(RecordVideo(env, "videos", episode_trigger=lambda episode: True))
    row, info = env.reset(seed=0)
    while "episode" not in info:
        row, _, _, _, info = env.step(agent.act(row[None])[0])
    env.close()
    print("the filmed game's result", info["episode"]["r"])

    envs = gymnasium.make_vec("yatzy_env:Yatzy-v0", 2, vectorization_mode="async", **SETTINGS)
    envs = vector.RecordEpisodeStatistics(envs)
    rows, _ = envs.reset(seed=0)
    while len(envs.return_queue) < 50:
        rows, *_ = envs.step(agent.act(rows))
    envs.close()
    print("mean", np.mean(envs.return_queue))


if __name__ == "__main__":
    main()
