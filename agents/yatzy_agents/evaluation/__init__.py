"""Scores, duels, tournaments, hints, reviews and reports."""
