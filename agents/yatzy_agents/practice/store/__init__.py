"""Keeps the games in SQLite or PostgreSQL."""
