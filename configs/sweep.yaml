# `yatzy sweep sweep`: a small search around PPO's settings.
extends: ppo
steps: 1_000_000
evaluations: 4
final_games: 10_000
sweep:
  trials: 8
  seeds: [0, 1]
  space:
    learning_rate: {low: 1e-3, high: 1e-2, log: true}
    gae_lambda: {low: 0, high: 0.9}
    layers: [[64, 64], [128, 128]]
