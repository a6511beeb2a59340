"""Equilibria of groups of like players, whether a game names them or they are found in it."""
