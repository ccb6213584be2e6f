version: 1
learner: dqn
seed: 0
device: cpu
threads: 1
final_games: 20
steps: 65536
n_envs: 256
layers:
- 4
learning_rate: 0.003
evaluations: 4
eval_games: 10
checkpoint_seconds: 15
opponent:
reward_scale: 0.01
gamma: 1.0
batch_size: 16
buffer_size: 512
target_interval: 2048
explore_start: 0.15
explore_end: 0.02
