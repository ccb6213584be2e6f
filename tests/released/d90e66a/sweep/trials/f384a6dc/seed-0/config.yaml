version: 1
learner: value
seed: 0
device: cpu
threads: 1
final_games: 20
steps: 2048
n_envs: 16
layers:
- 4
learning_rate: 0.007436704297351776
evaluations: 1
eval_games: 10
checkpoint_seconds: 15.0
uppers: 16
box_noise: 6.0
