"""Playing in words: the rules and the history as text, and a move read from text."""
