"""The agents, and `load`."""

from yatzy_agents.players.loading import NAMES, load

__all__ = ["NAMES", "load"]
