"""Writes positions.json: positions with a robot's right actions, to check a port against.

Usage: python make_positions.py [ROBOT] > positions.json
"""

import json
import sys

import numpy as np

import yatzy_agents
from yatzy_agents.players.robots import LEVELS
from yatzy_env import Games, Position, action_masks

SEED, STRENGTHS = 7, (120, 190)


def sample_rows(seats):
    """Rows from all stages of some games, with many jokers among them."""
    games, player, rng = (
        Games(40, seats, SEED),
        yatzy_agents.load("heuristic"),
        np.random.default_rng(SEED),
    )
    while len(live := np.flatnonzero(~games.done)):
        lucky = live[(live < 6) & (rng.random(len(live)) < 0.1)]
        games.show_dice(rng.integers(1, 7, (len(lucky), 1)).repeat(5, 1), lucky)
        rows = games.rows(live)
        yield from rows[(rng.random(len(rows)) < 0.03) | np.isin(live, lucky)]
        games.step(player.act(rows), which=live)


def main(name="value"):
    robot, rows = yatzy_agents.load(name), np.array([*sample_rows(1), *sample_rows(2)])
    actions, preferences = robot.run(rows, "action", "preferences")
    second, best = np.sort(preferences.astype(float))[:, -2:].T
    levels = [*LEVELS, *(s for s in STRENGTHS if robot.ladder and s <= robot.ladder.highest)]
    by_level = {level: robot.act_at(rows, level, SEED) for level in levels}
    cases = []
    for i in np.flatnonzero(best - second > 0.01):  # rounding cannot change these
        position = Position.from_row(rows[i])
        case = {"position": position.to_dict(), "row": rows[i].tolist(), "action": int(actions[i])}
        case["legal_actions"] = np.flatnonzero(action_masks(rows[i : i + 1])).tolist()
        case["moves"] = {
            level: position.move(drawn[i]).to_dict() for level, drawn in by_level.items()
        }
        cases.append(json.dumps(case))
    head = {"format": "yatzy-positions", "version": 1, "robot": robot.hash, "seed": SEED}
    print(json.dumps(head)[:-1] + ', "cases": [\n' + ",\n".join(cases) + "\n]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
