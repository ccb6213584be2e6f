import sys

if not sys.flags.safe_path:  # a bot called random.py in this folder must not stand for Python's
    sys.path.append(sys.path.pop(0))

from yatzy_agents.cli import main

main()
