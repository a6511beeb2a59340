"""How equilibria and other solutions are shown."""
