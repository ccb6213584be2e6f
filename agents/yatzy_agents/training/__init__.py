"""Configs, runs and the learners."""
