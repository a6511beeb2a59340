"""Learning, gradient play, unknown games and stochastic games."""

# Rounds in a run of learners or gradient rules. Memory does not grow with them.
MOST_ROUNDS = 10**12
# Runs of learners or gradient rules.
MOST_RUNS = 100_000
# Cells of a game that learners play.
MOST_CELLS = 2**20
# Numbers held over all runs of learners: joint play, scores and trajectories. The refusal says how
# many runs fit.
MOST_NUMBERS = 60_000_000
# Actions of an internal regret matcher, whose time per round grows with their cube.
MOST_INTERNAL_ACTIONS = 200
# Rounds that a Q-learner remembers.
MOST_Q_MEMORY = 10
# Estimates of a Q-learner: the cells to the power of its memory, times its actions.
MOST_Q_VALUES = 2**20
# Cells of the joint play in JSON. Past it, `joint` is null there.
MOST_CELLS_LISTED = 10_000
# Places at which runs converged, for current and for average play each. Past it, further runs are
# only counted.
MOST_ENDS = 50
# Cells of a game that is searched for forbidden actions. Past it, none is set aside.
MOST_SEARCHED_CELLS = 250_000
# Cells left by strict dominance, in that search. Past it, only strict dominance counts.
MOST_CELLS_WITH_TIES = 4_096

# Runs of gradient play times the actions of all players.
MOST_FINAL_PROBABILITIES = 10_000_000
# Free logits in a game Hessian. Play never forms one.
MOST_HESSIAN_LOGITS = 2_000
# Points in a trajectory of gradient play. Past it, the trajectory is thinned.
MOST_POINTS = 5_000
# Those points times the actions of all players. Past it, the trajectory is thinned.
MOST_TRACKED_PROBABILITIES = 1_000_000
# Runs of gradient play that keep their own trajectory. Past it, runs enter only the mean.
MOST_ORBITS = 8

# Cells of an unknown game, since every policy tries each at least once.
MOST_UNKNOWN_CELLS = 10_000
# Rounds in a run of an unknown game.
MOST_UNKNOWN_ROUNDS = 10**9
# Runs of an unknown or stochastic game.
MOST_UNKNOWN_RUNS = 10**6
# Actions on which a cheat insists in a deviation test. Past it, the others are not tried.
MOST_COMMITMENTS = 10

# Steps in a run of a stochastic game, and visits that make a cell known to R-max.
MOST_STEPS = 10**9
# Sweeps of Shapley's value iteration.
MOST_SWEEPS = 10**9
# Steps in a plan of R-max.
MOST_HORIZON = 10_000
# Probabilities in that plan: its steps times one player's actions over all states.
MOST_PLANNED_CHANCES = 5_000_000
