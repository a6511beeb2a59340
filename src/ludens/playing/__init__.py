"""Agents beside people: a person plays in the terminal, and an agent is set beside human play."""
