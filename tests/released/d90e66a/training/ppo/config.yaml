version: 1
learner: ppo
seed: 0
device: cpu
threads: 1
final_games: 20
steps: 65536
n_envs: 16
layers:
- 4
learning_rate: 0.004
evaluations: 4
eval_games: 10
checkpoint_seconds: 15
opponent:
reward_scale: 0.02
gamma: 1.0
batch_size: 1024
n_steps: 128
n_epochs: 1
gae_lambda: 0.3
clip_range: 0.2
entropy_start: 0.2
entropy_end: 0.015
value_weight: 0.5
