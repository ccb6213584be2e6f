"""Configs, runs and checkpoints."""
