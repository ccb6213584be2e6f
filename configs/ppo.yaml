# PPO, which is told each move's points. docs/training.md lists every setting.
version: 1
learner: ppo
steps: 12_000_000  # n_envs and batch_size follow from this
layers: [128, 128]
final_games: 20_000
