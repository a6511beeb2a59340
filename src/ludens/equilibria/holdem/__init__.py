"""Solving hold'em endgames, with all of a player's hands at a node as one vector."""
