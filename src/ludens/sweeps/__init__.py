"""Any command over a grid of parameters and seeds."""
