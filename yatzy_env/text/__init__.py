"""Cards, moves and positions as people write and see them."""
