# The shipped `ppo`.
extends: ppo
steps: 1_600_000_000
evaluations: 20
final_games: 100_000
without_init:
  learning_rate: 5e-3
  entropy_start: 0.08
  entropy_end: 0.003
