# As the shipped `robot`, which had Adam. It learns the chance of winning by self-play, with the
# solver's figures.
version: 1
learner: win
steps: 16_000_000
layers: [128, 128]
evaluations: 8
eval_games: 2000
final_games: 20_000
without_init:
  learning_rate: 2e-3
