# From the shipped solo `ppo` into the duel, against a pool.
extends: ppo-duel
init: ppo
opponent: [self, heuristic, optimal]
steps: 1_000_000
