# The shipped `dqn`. It uses the masks in exploration and in the target.
version: 1
learner: dqn
steps: 8_000_000
n_envs: 512
batch_size: 512
final_games: 100_000
