"""Scores, duels, tournaments, luck, records and the journal."""
