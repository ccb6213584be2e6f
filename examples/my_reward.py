"""A reward of your own. Train with it: yatzy train examples/my_reward.yaml

The upper bonus comes many moves after those that earn it. This pays for progress toward it at
once, and takes all of that back by the game's end, so the best policy stays the same.
"""

import numpy as np

FACES = np.arange(1, 7)


def progress(rows):
    """About how many points of the bonus each card has in hand but not yet on it."""
    upper = rows[:, 6:12]  # each box's points, or -1 while it is open
    is_open = upper < 0
    made = upper.clip(min=0).sum(1)
    ahead = made + 3 * (is_open * FACES).sum(1) - 63  # if each open box got three of its face
    is_undecided = is_open.any(1) & (made < 63)
    return is_undecided * 35 / (1 + np.exp(-ahead / 5))


def toward_the_bonus(rows, actions, next_rows, rewards, done):
    """Every argument has one entry a game. A finished game's `next_rows` is its full card."""
    return rewards + progress(next_rows) - progress(rows)
