"""Debug a learner in seconds: three rounds from a part-filled card, against the exact answer.

The learner here is tabular Q-learning on what a move leaves: the kept dice, or the next card.
"""

from collections import defaultdict

import gymnasium
import numpy as np

import yatzy_agents
from yatzy_env import BOXES, Card, Position

START = Card.from_dict({box: 0 for box in BOXES if box not in ("sixes", "full_house", "chance")})
EPISODES = 15_000

env = gymnasium.make(
    "yatzy_env:Yatzy-v0", start_card=START, observation="position", on_illegal="raise"
)
solution, rng = yatzy_agents.solve(), np.random.default_rng(0)
worth, visits = defaultdict(lambda: 50.0), defaultdict(int)  # hopeful at first, so it explores


def choices(row, mask):
    """For each legal action: what it leaves, and its worth."""
    position = Position.from_row(row)
    gains, filled = position.gains(), position.card.filled
    for action in np.flatnonzero(mask).tolist():
        move = position.move(action)
        left = (
            (filled | 1 << BOXES.index(move.score),)
            if move.score
            else (filled, position.rolls_left, move.keep)
        )
        yield worth[left] + gains.get(move.score, 0), action, left


lost = []
for episode in range(EPISODES):
    row, info = env.reset(seed=0, options={"game": episode})
    last, done, testing = None, False, episode >= EPISODES - 500
    lost.append(0.0)
    while last or not done:
        options = [(0.0, None, None)] if done else list(choices(row, info["action_mask"]))
        best, action, left = max(options)
        if last:
            visits[last] += 1
            worth[last] += (best - worth[last]) / visits[last] ** 0.7
        if not done:
            if testing:  # the solver prices each decision, which takes the dice's noise out
                values = solution.action_values([row])[0]
                lost[-1] += values.max() - values[action]
            elif rng.random() < 0.3:
                _, action, left = options[rng.integers(len(options))]
            row, _, done, _, info = env.step(action)
        last = left

print("exact answer", solution.expected_total(START))
print("points short of it", np.mean(lost[-500:]))
