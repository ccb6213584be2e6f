version: 1
learner: value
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
steps: 1024
n_envs: 16
layers:
- 4
learning_rate: 0.002
evaluations: 2
eval_games: 10
checkpoint_seconds: 15.0
init:
uppers: 16
box_noise: 6.0
