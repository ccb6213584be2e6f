"""Trains a robot. `python train.py --help` lists the options."""

import sys

from yatzy_agents.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
