# PPO, which is told each move's points. docs/training.md lists every setting.
version: 1
learner: ppo
steps: 10_000_000  # n_envs and batch_size follow from this
layers: [128, 128]
gae_lambda: 0.3
final_games: 100_000
