"""A class that plays a game on its phones."""
