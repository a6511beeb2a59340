"""Solutions of stochastic games."""
