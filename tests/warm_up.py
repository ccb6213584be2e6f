"""Compiles the common kernels and fills the cache once, so that no test's worker repeats that."""

import importlib

import gymnasium
import numpy as np

from yatzy_agents import duel, evaluate, hint, load
from yatzy_agents.exact.late_tables import late_tables
from yatzy_agents.exact.solver import solution
from yatzy_env import Card, Games, Position, Rules, observations


def main():
    for name in ("Yatzy-v0", "YatzyDuel-v0", "YatzySelfPlay-v0"):
        env = gymnasium.make_vec(f"yatzy_env:{name}", 2)
        env.reset(seed=0)
        env.step(np.array([43, 0]))
        single = gymnasium.make(f"yatzy_env:{name}")
        single.reset(seed=0)
        single.step(43)
    games = Games(2)
    games.restore(games.saved())
    games.reset()
    Card.from_dict({"yatzy": 50, "ones": 5, "yatzy_bonuses": 1})
    position = Position("11666", 2, {}, {})
    observations(position.to_row()[None])
    evaluate("heuristic", 2)
    duel("master", "easy", 4)
    for against in (None, "easy"):
        hint(position, against=against)
    duel("optimal", load("random", rules="scandinavian"), 4, rules="scandinavian")
    solution().distribution()
    late_tables(Rules.named())
    importlib.import_module("matplotlib.font_manager")  # it lists the system's fonts


if __name__ == "__main__":
    main()
