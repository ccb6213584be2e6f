"""Intervals, sequential tests and ratings. Nothing here knows the game."""
