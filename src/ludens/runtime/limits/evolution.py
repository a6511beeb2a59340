"""Evolution."""

from ludens.runtime.limits import Limit

MAX_STRATEGIES = Limit(2_500, "Strategies in one population of `evolve`.")
MAX_INDIVIDUALS = Limit(10**15, "The count of one strategy or kind.")
MAX_GENERATIONS = Limit(10**11, "Generations of `evolve`.")
MAX_RECORDED_COUNTS = Limit(
    20_000_000,
    "Generations times strategies, and in a society times samples. Simulated dynamics are not "
    "bound by it, since they keep only some generations.",
)

MAX_SIMULATED_INDIVIDUALS = Limit(
    10**7, "Individuals in a simulation of the Moran or pairwise-comparison process."
)
MAX_RUNS = Limit(
    10**6,
    "Runs of a simulation. Among millions of individuals fewer are allowed, so that sums stay "
    "exact.",
)
MAX_SIMULATED_RECORDS = Limit(
    10_000, "Generations that a simulation records.", instead="Evenly spaced ones are kept."
)

MAX_CHAIN_STATES = Limit(
    2_500,
    "Strategies of one population, or profiles of several, in the chain of rare mutations.",
    instead="Fixation probabilities are left out, and alpha-rank is refused.",
)
MAX_FIXATION_TERMS = Limit(
    2 * 10**9,
    "Pairs of strategies times individuals, in one finite population.",
    instead="Fixation probabilities are left out.",
)

MAX_STATIONARY_ENTRIES = Limit(
    60_000_000,
    "Numbers held for the exact stationary distribution with mutation. That is about a million "
    "individuals with two strategies, 500 with three, 55 with four and 21 with five.",
    instead="The distribution is left out.",
)
MAX_MIXED_MUTANTS = Limit(
    10**9, "Mixed mutants over all runs. A run counts as at least 100,000 of them."
)

MAX_COALESCING_NODES = Limit(
    2_500,
    "Nodes of a network that is not regular, for the critical ratio.",
    instead="The ratio is left out.",
)
MAX_FIXATION_ENTRIES = Limit(
    3_000_000,
    "Numbers held for exact fixation on a network. That is 12 nodes with two strategies.",
    instead="Fixation is simulated.",
)
MAX_TRIALS = Limit(10**8, "Trials for each chance of fixation on a network.")

MAX_PACE = Limit(
    10**8,
    "Selection times the range of the payoffs in the replicator dynamics, and its reciprocal.",
)
MAX_SUPPORTS = Limit(
    4_096,
    "Sets of strategies searched for rest points: 12 strategies, or a 6×6 game.",
    instead="Only pure states are examined.",
)
MAX_PORTRAYED_STRATEGIES = Limit(
    32,
    "Strategies of all populations in the replicator dynamics.",
    instead="Rest points and basins are left out.",
)
MAX_PORTRAYED_PROFILES = Limit(
    256,
    "Profiles of strategies in the replicator dynamics.",
    instead="Rest points and basins are left out.",
)
MAX_SEARCHED_TRAITS = Limit(
    12,
    "Traits among which adaptive dynamics search for singular points from many starts.",
    instead="Only the one near the end of the path is sought.",
)
