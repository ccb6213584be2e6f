version: 1
learner: sb3-ppo
rules: forced-joker
seed: 0
device: cpu
threads: 1
final_games: 10
start_card:
  ones: 0
  twos: 0
  threes: 0
  fours: 0
  fives: 0
  three_of_a_kind: 0
  four_of_a_kind: 0
  small_straight: 0
  large_straight: 0
  yatzy: 0
steps: 32768
n_envs: 1024
layers:
- 4
learning_rate: 0.004
evaluations: 2
eval_games: 10
checkpoint_seconds: 15.0
init:
optimizer: adam
schedule: linear
opponent: mixed.py:Bot
reward: mixed.py:reward
reward_scale: 0.02
late_starts: 0.0
network:
inputs: card
gamma: 1.0
batch_size: 1024
n_steps: 8
n_epochs: 1
gae_lambda: 0.3
clip_range: 0.2
entropy_start: 0.2
entropy_end: 0.015
value_weight: 0.5
