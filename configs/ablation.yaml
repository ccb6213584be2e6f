# `yatzy sweep ablation`: every combination on every seed, on this machine and without Ray.
extends: ppo
steps: 500_000
repeats: 1  # so that all the trials play move by move, as the features must
evaluations: 4
final_games: 10_000
sweep:
  seeds: [0, 1, 2]
  grid:
    gae_lambda: [0.3, 0.95]
    inputs: [card, features]
