"""The HTTP routes. `robot` and `health` keep no state; the others make up the table."""
