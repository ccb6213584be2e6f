extends: ppo
rules: {boxes: [sixes, chance]}
steps: 4096
layers: [4]
evaluations: 1
eval_games: 10
sweep: {seeds: [0], grid: {gamma: [0.9, 1]}}
