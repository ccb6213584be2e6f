"""Grids of runs, and comparing runs."""
