"""The verbs about rational play. They load a game, and its kind names the solver."""
