"""The values of stochastic games, by Shapley's iteration."""
