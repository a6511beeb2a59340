"""Agents that solve games as they play, and so stand above the solvers."""
