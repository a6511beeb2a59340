"""Equilibria of games with real-valued choices."""
