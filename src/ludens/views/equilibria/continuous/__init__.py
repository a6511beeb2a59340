"""Views of the equilibria of games with real numbers or letters."""
