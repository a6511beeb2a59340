"""Congestion on single resources and on road networks."""
