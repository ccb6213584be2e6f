version: 1
learner: dqn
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
learning_rate: 0.003
evaluations: 2
eval_games: 10
checkpoint_seconds: 15.0
init: weak-dqn
opponent:
reward:
reward_scale: 0.01
network:
inputs: card
gamma: 1.0
batch_size: 32
buffer_size: 512
target_interval: 2048
explore_start: 0.15
explore_end: 0.02
