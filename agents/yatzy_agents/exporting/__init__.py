"""Turns a policy or a user's model into a robot."""
