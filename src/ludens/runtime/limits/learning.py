"""Learning, gradient play, unknown games and stochastic games."""

from ludens.runtime.limits import Limit

# Memory does not grow with them.
MAX_ROUNDS = Limit(10**12, "Rounds in a run of learners or gradient rules.")
MAX_RUNS = Limit(100_000, "Runs of learners or gradient rules.")
MAX_CELLS = Limit(
    2**20, "Cells of a table that learners play. A larger tree is learned move by move."
)
# Each has a probability in the answer.
MAX_MOVES = Limit(
    500_000, "Moves of all players in a game that is learned or evolves move by move."
)
MAX_NUMBERS = Limit(
    60_000_000,
    "Numbers held over all runs of learners. They are joint play, scores and trajectories, and the "
    "refusal says how many runs fit.",
)
# Its time per round grows with their cube.
MAX_INTERNAL_ACTIONS = Limit(200, "Actions of an internal regret matcher.")
MAX_Q_MEMORY = Limit(10, "Rounds that a Q-learner remembers.")
MAX_Q_VALUES = Limit(
    2**20,
    "Estimates of a Q-learner. They are the cells to the power of its memory, times its actions.",
)
MAX_POLICY_TRANSITIONS = Limit(
    1_000_000, "States times cells of a Q-learner whose policy is made a machine."
)
MAX_CELLS_LISTED = Limit(
    10_000, "Cells of the joint play in JSON.", instead="`joint` is null there."
)
MAX_ENDS = Limit(
    50,
    "Places at which runs converged, for current and for average play each.",
    instead="Further runs are only counted.",
)
MAX_SEARCHED_CELLS = Limit(
    250_000, "Cells of a game that is searched for forbidden actions.", instead="None is set aside."
)
MAX_CELLS_WITH_TIES = Limit(
    4_096,
    "Cells left by strict dominance, in that search.",
    instead="Only strict dominance counts.",
)

MAX_FINAL_PROBABILITIES = Limit(
    10_000_000, "Runs of gradient play times the actions of all players."
)
# Play never forms one.
MAX_HESSIAN_LOGITS = Limit(2_000, "Free logits in a game Hessian.")
MAX_POINTS = Limit(
    5_000, "Points in a trajectory of gradient play.", instead="The trajectory is thinned."
)
MAX_TRACKED_PROBABILITIES = Limit(
    1_000_000,
    "Those points times the actions of all players.",
    instead="The trajectory is thinned.",
)
MAX_ORBITS = Limit(
    8, "Runs of gradient play that keep their own trajectory.", instead="Runs enter only the mean."
)

MAX_REAL_CHOICES = Limit(
    20_000_000, "Rounds times runs times real choices, under best replies or gradient play."
)
MAX_ADJUSTING = Limit(
    12,
    "Members of groups who adjust their real choices from different starting points.",
    instead="Those with one rule and one start move as one.",
)

# Every policy tries each at least once.
MAX_UNKNOWN_CELLS = Limit(10_000, "Cells of an unknown game.")
MAX_UNKNOWN_ROUNDS = Limit(10**9, "Rounds in a run of an unknown game.")
MAX_UNKNOWN_RUNS = Limit(10**6, "Runs of an unknown or stochastic game.")
MAX_COMMITMENTS = Limit(
    10, "Actions on which a cheat insists in a deviation test.", instead="The others are not tried."
)

MAX_STEPS = Limit(
    10**9, "Steps in a run of a stochastic game, and visits that make a cell known to R-max."
)
MAX_SWEEPS = Limit(10**9, "Sweeps of Shapley's value iteration.")
MAX_HORIZON = Limit(10_000, "Steps in a plan of R-max.")
MAX_PLANNED_CHANCES = Limit(
    5_000_000, "Probabilities in R-max's plan. They are its steps times its actions in all states."
)
