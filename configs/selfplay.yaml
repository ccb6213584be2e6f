# As the shipped `selfplay`, which had Adam. It is given neither the dice odds nor the solver.
version: 1
learner: selfplay
steps: 2_400_000
layers: [128, 128]
evaluations: 4
eval_games: 1000
final_games: 5000
