"""The best way to play against one machine, or against a field of them."""
