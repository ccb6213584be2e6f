# The shipped `ppo-raw`. It is given rewards, masks and the raw observation, in whole games, and
# nothing else.
version: 1
learner: ppo
inputs: raw
late_starts: 0
steps: 200_000_000
n_envs: 2048
batch_size: 8192
layers: [256, 256, 256]
gae_lambda: 0.4
evaluations: 20
final_games: 50_000
without_init:
  learning_rate: 5e-3
  entropy_start: 0.17
  entropy_end: 0.006
