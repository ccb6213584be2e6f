# From the shipped solo `ppo` into the duel, against a pool.
extends: ppo-duel
init: ppo
opponent: [self, heuristic, optimal]
steps: 1_000_000
learning_rate: 1e-4
entropy_start: 0.01
entropy_end: 0.005
