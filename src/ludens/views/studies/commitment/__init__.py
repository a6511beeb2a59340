"""Views of commitment devices, apart because their libraries are slow to load."""
