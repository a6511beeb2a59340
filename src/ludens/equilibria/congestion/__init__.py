"""Congestion among an unknown number of players, from one cost function for each resource."""
