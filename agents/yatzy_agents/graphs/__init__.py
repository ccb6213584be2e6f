"""Torch modules from row to action, and their export."""

from yatzy_agents.extras import require

require("train")
