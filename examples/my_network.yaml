extends: ppo
network: my_network.py:Residual  # beside this file
inputs: card                     # or the environment's features, or the position
steps: 3_000_000
final_games: 10_000
