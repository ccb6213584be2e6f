"""The learners and their settings."""
