"""Methods that know nothing of games, and that several solvers share."""
