"""Other people's bots: finding them, the line protocol, and their processes."""
