"""Simulated players, who err in other ways than the robot does."""

import numpy as np

from tests.support.samples import random_actions
from yatzy_agents import load
from yatzy_agents.evaluation.deals import EVALUATION
from yatzy_agents.evaluation.records import Record, Step
from yatzy_agents.exact.solver import solution
from yatzy_env import Games, action_masks


class Slipping:
    """`optimal`, but for a share of moves that it picks blindly."""

    def __init__(self, share, seed=0):
        self.share, self.rng = share, np.random.default_rng(seed)

    def act(self, rows):
        blind, best = random_actions(action_masks(rows), self.rng), load("optimal").act(rows)
        return np.where(self.rng.random(len(rows)) < self.share, blind, best)


class Misjudging(Slipping):
    """Takes each move to be worth some points more or less than it is."""

    def act(self, rows):
        values = np.where(action_masks(rows), solution().action_values(rows), -np.inf)
        return (values + self.rng.normal(0, self.share, values.shape)).argmax(1)


def played(player, levels, seed, on_step=None):
    """The totals [n, seat] of a game against the robot at each level. The player begins."""
    games, robot = Games(len(levels), 2, seed, first_game=EVALUATION), load("robot")
    while len(live := np.flatnonzero(~games.done)):
        rows, own, actions = games.rows(live), games.seat[live] == 0, np.zeros(len(live), int)
        actions[own], others = player.act(rows[own]), live[~own]
        actions[~own] = robot.act_at(rows[~own], [levels[i] for i in others], others + seed * 10**6)
        for slot, action in zip(live, actions, strict=True) if on_step else ():
            position = games.position(slot)
            on_step(slot, Step(position.seat, position.dice, position.move(action)))
        games.step(actions, which=live)
    return games.totals


def recorded_games(player, level, count, seed):
    records = [Record(["player", "robot"]) for _ in range(count)]
    played(player, [level] * count, seed, lambda slot, step: records[slot].steps.append(step))
    return records
