# MaskablePPO from sb3-contrib: the baseline for `ppo`.
version: 1
learner: sb3-ppo
steps: 14_995_456  # the last whole rollout within 15 million
n_envs: 512
n_steps: 8
batch_size: 1024
layers: [128, 128]
gae_lambda: 0.3
final_games: 100_000
