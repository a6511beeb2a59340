"""The views of agents beside people."""
