"""Test a self-play method in a minute, on a whole two-player game with a known perfect answer.

Both players begin with three boxes open. Put your own learner's config in place of "selfplay".
"""

import json
import sys
import tempfile
from pathlib import Path

import yatzy_agents

CARD = json.loads(Path(__file__).with_name("three_rounds.json").read_text())


def main(config="selfplay", steps=140_000):
    changes = {"start_card": CARD, "steps": int(steps), "evaluations": 1}
    with tempfile.TemporaryDirectory() as run:
        yatzy_agents.train(config, run, changes | {"eval_games": 100, "final_games": 100})
        for name, agent in (("optimal, playing for points,", "optimal"), (config, run)):
            result = yatzy_agents.evaluate_endgame(agent, 3, games=1000, start_card=CARD)
            print(name, "gives away, in % of a win:", round(100 * result.given_away.mean, 2))


if __name__ == "__main__":
    main(*sys.argv[1:])
