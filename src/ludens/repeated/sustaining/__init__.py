"""Whether two machines are an equilibrium, and at which discount factors."""
