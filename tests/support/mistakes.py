"""Sorts an agent's mistakes by looking at its moves alone, without its habits' own code."""

from collections import Counter

import numpy as np

from yatzy_agents.evaluation.deals import EVALUATION
from yatzy_agents.exact.solver import solution
from yatzy_env import BOXES, Games, Position

HABITS = ("takes points now", "forgets the upper bonus", "spends chance early", "chases too long")
UPPER, LONG_SHOTS = BOXES[:6], {"small_straight", "large_straight", "yatzy"}


def habit(position, played, best):
    open_boxes = set(BOXES) - set(position.card)
    if played.keep is not None:
        faces = set(played.keep)
        is_run = len(faces) == len(played.keep) >= 3 and open_boxes & LONG_SHOTS - {"yatzy"}
        is_alike = len(faces) == 1 and "yatzy" in open_boxes
        return HABITS[3] if is_run or is_alike else None
    points = position.points(played.score)
    if played.score == "chance":
        return HABITS[2] if len(open_boxes) > 4 else None
    if best.score is None:
        return HABITS[0]
    if not points and best.score in LONG_SHOTS:
        return HABITS[3]
    is_short = played.score in UPPER and points < 3 * (UPPER.index(played.score) + 1)
    skips_upper = best.score in UPPER and played.score not in UPPER and position.points(best.score)
    if position.card.upper < 63 and (is_short or skips_upper):
        return HABITS[1]
    return HABITS[0] if points > position.points(best.score) else None


def inhuman(position, played):
    ((face, count),) = Counter(position.dice).most_common(1)
    if played.score:
        return "zero" if position.rolls_left and not position.points(played.score) else None
    if count >= 3 and set(played.keep) == {face} and len(played.keep) < count:
        return "split"
    return "beside" if played.keep.count(face) >= 3 and len(set(played.keep)) > 1 else None


def mistakes(agent, games, seed):
    """Each game's total and points lost, the points lost by habit, and the inhuman moves."""
    batch, lost = Games(games, 1, seed, first_game=EVALUATION), np.zeros(games)
    by_habit, odd, seeds = Counter(), Counter(), np.arange(games, dtype=np.uint64) + seed * games
    while len(live := np.flatnonzero(~batch.done)):
        values = solution().action_values(rows := batch.rows(live))
        actions = agent.act_with(rows, seeds[live])
        lost[live] += (costs := values.max(1) - values[np.arange(len(rows)), actions])
        for i in np.flatnonzero(costs > 0.005):
            position = Position.from_row(rows[i])
            played, best = position.move(actions[i]), position.move(values[i].argmax())
            by_habit[habit(position, played, best)] += costs[i]
            odd[inhuman(position, played)] += 1
        batch.step(actions, which=live)
    del odd[None]
    return batch.totals[:, 0], lost, by_habit, odd
