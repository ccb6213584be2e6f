# PPO in the two-player game. Its only reward is the result, against a fixed opponent.
extends: ppo
opponent: heuristic
steps: 5_000_000
gae_lambda: 0.5
final_games: 10_000
