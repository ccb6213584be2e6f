"""Speed, memory and strength, each beside a peer or a baseline in the same run."""
