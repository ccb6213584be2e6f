# The shipped `ppo`.
extends: ppo
steps: 600_000_000
evaluations: 20
without_init:
  learning_rate: 5e-3
  entropy_start: 0.1
  entropy_end: 0.005
