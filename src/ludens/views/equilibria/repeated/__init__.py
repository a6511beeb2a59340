"""How the equilibria of repeated games are shown."""
