"""Search on top of a weak agent. Judge it with: yatzy evaluate examples/expectimax.py --games 300

`dqn` values each move as the points to come. Those values are rough, but their mean over all the
rolls that can follow a move is less so. This looks one roll ahead, and plays for points.
"""

import numpy as np

import yatzy_agents
import yatzy_env

POINTS_PER_UNIT = 100  # dqn's `preferences_unit` is "points to come, times 0.01"
CANDIDATES = 3  # its favourite moves, which are all that the search tries


class Expectimax:
    def __init__(self):
        self.robot = yatzy_agents.load("dqn")

    def act(self, rows):
        rows = np.where(
            np.arange(34) < 20, rows, -1
        )  # as if solo: a box then leads to its own card
        actions = np.argsort(-self.robot.preferences(rows))[:, :CANDIDATES]
        is_legal = np.take_along_axis(yatzy_env.action_masks(rows), actions, 1)
        after = yatzy_env.outcomes(rows[is_legal.nonzero()[0]], actions[is_legal])
        to_come = np.zeros(len(after.rows))
        to_come[~after.done] = self.robot.preferences(after.rows[~after.done]).max(1)
        worth = after.chances * (after.rewards + POINTS_PER_UNIT * to_come)
        values = np.full(actions.shape, -np.inf)
        values[is_legal] = np.bincount(after.parent, worth)
        return actions[np.arange(len(rows)), values.argmax(1)]
