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
learning_rate: 0.01
evaluations: 2
eval_games: 10
checkpoint_seconds: 15.0
init:
optimizer: adam
schedule: linear
opponent: self
reward:
reward_scale: 0.02
late_starts: 0.8
network:
inputs: lead
gamma: 1.0
batch_size: 512
n_steps: 8
n_epochs: 1
gae_lambda: 0.5
clip_range: 0.2
entropy_start: 0.15
entropy_end: 0.01
value_weight: 0.5
repeats:
close_games: 0.4
bfloat16: true
