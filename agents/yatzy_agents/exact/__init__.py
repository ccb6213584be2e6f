"""The solo solver, and the look-ahead within a turn that it shares with the learners."""
