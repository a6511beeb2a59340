"""How games are shown."""
