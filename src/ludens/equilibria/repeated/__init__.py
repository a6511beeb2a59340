"""Subgame-perfect equilibria in pure actions of a table that is played again and again."""
