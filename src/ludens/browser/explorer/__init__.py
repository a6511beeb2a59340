"""The explorer: a game to edit, and its four answers."""
