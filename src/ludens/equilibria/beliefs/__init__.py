"""Equilibria of trees that come with beliefs, and the checking of a given profile."""
