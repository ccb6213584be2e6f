"""The practice server and its page."""
