"""Hints, reasons, reviews and players' profiles."""
