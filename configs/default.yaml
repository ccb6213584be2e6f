# `make train`: four learners in a quick form, then a tournament whose winner is exported.
version: 1
learner: tournament
games: 600
final_games: 4000
entrants:  # they begin in this order, so the longest come first
  win: {extends: win, steps: 250_000, evaluations: 2, eval_games: 400, final_games: 2000}
  dqn: {extends: dqn, steps: 1_500_000, evaluations: 4, final_games: 4000}
  ppo: {extends: ppo, steps: 3_000_000, evaluations: 4, final_games: 4000}
  value: {extends: value, steps: 80_000, evaluations: 4, final_games: 2000}
