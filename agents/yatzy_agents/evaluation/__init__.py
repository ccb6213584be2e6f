"""Scores, duels, tournaments, hints and reviews."""

from yatzy_agents.aliases import released_names

__getattr__ = released_names(__name__)
