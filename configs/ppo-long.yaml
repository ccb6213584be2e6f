# The shipped `ppo`.
extends: ppo
steps: 80_000_000
n_envs: 1024
batch_size: 2048
evaluations: 20
without_init:
  learning_rate: 3e-3
  entropy_start: 0.12
  entropy_end: 0.008
