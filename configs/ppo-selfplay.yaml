# The shipped `ppo-selfplay`. Both seats learn, from scratch. It is given the result, the points
# and what each move does, but no odds, no solver and no other agent.
version: 1
learner: ppo
opponent: self
inputs: lead
steps: 1_400_000_000
layers: [192, 192, 192]
gae_lambda: 0.4
late_starts: 0.6
eval_games: 2000
final_games: 20_000
without_init:
  close_games: 0.6
  learning_rate: 4e-3
  entropy_start: 0.13
  entropy_end: 0.008
