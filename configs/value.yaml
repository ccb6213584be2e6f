# The shipped `value`. It knows the dice odds, and never sees the solver's table.
version: 1
learner: value
steps: 600_000
layers: [128, 128, 128]
final_games: 20_000
