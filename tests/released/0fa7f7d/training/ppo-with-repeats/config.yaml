version: 1
learner: ppo
rules:
  version: 1
  extends: forced-joker
  boxes:
  - sixes
  - chance
  upper_goal: 63
  upper_bonus: 0
  yatzy_bonus: 0
  joker: none
seed: 0
device: cpu
threads: 1
final_games: 10
start_card:
steps: 32768
n_envs: 512
layers:
- 4
learning_rate: 0.008
evaluations: 2
eval_games: 10
checkpoint_seconds: 15.0
init:
optimizer: adam
schedule: linear
opponent:
reward:
reward_scale: 0.02
late_starts: 0.75
network:
inputs: card
gamma: 1.0
batch_size: 1024
n_steps: 8
n_epochs: 2
gae_lambda: 0.3
clip_range: 0.2
entropy_start: 0.15
entropy_end: 0.01
value_weight: 1.0
repeats: 4
