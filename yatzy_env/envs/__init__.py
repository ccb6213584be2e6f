"""Episodes, and one thin adapter for each library."""
