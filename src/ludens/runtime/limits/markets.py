"""Auctions, congestion and commitment."""

from ludens.runtime.limits import Limit

MAX_BIDDERS = Limit(10_000, "Bidders in an auction with public values.")
MAX_SLOTS = Limit(100, "Slots in an ad auction.")
MAX_BIDS = Limit(100_000, "Permitted bids.")
MAX_LISTING_BIDDERS = Limit(30, "Bidders whose pure equilibria on a grid of bids are listed.")
MAX_LISTED_BIDS = Limit(
    3_000_000, "Equilibria times bidders, in the list of an auction's equilibria."
)
MAX_SEARCHED_PROFILES = Limit(
    2_000_000, "Profiles of bids, when equilibria are listed for several slots or with qualities."
)
MAX_EXAMPLES = Limit(
    20,
    "Possible winners with real bids whose examples are worked out in `equilibria`.",
    instead="The rest are only in `wins`.",
)
MAX_REGRET_BIDS = Limit(1_001, "Permitted bids for minimax regret.")
# Each takes a linear program.
MAX_REGRET_BIDDERS = Limit(100, "Bidders for minimax regret on a grid.")

MAX_PRIVATE_BIDDERS = Limit(100, "Bidders with private values.")
MAX_DISTRIBUTIONS = Limit(20, "Different distributions of private values in one auction.")
MAX_SAMPLE_VALUES = Limit(
    10_000_000, "Values in a sample, or likely values of a discrete distribution."
)
MAX_TYPED_VALUES = Limit(
    100_000, "Values in a sample that is typed, or whose values become a bidder's types."
)
# It has a table for each profile of values.
MAX_AUCTION_PAYOFFS = Limit(
    1_000_000, "Payoffs of an auction with private values, as a game with types."
)
MAX_PRIVATE_BIDS = Limit(20_001, "Permitted bids with private values.")
# They keep three such tables. An equilibrium on a larger grid is the one for real bids, rounded.
MAX_REGRETS = Limit(25_000_000, "Bidders times values times bids, for learners in an auction.")
MAX_SEPARATE_VALUES = Limit(
    2_000,
    "Values that learners tell apart in one distribution.",
    instead="They are pooled in ranges.",
)
MAX_REPORTED_VALUES = Limit(
    1_000,
    "Values of one bidder whose bids are in the JSON.",
    instead="201 quantiles stand for them.",
)
MAX_PATH_VALUES = Limit(
    30,
    "Values of all the different distributions together, for the interior-point method in an "
    "all-pay auction.",
    instead="Regret minimisation is used instead, which is less accurate.",
)
MAX_REGRET_UPDATES = Limit(
    10**10,
    "Regrets updated in search of an auction's equilibrium.",
    instead="The best bids found are given, as not converged.",
)
MAX_SOLVING_ROUNDS = Limit(
    500_000,
    "Rounds in the search for an auction's equilibrium.",
    instead="The best bids found are given, as not converged.",
)

MAX_WRITTEN_CHANCES = Limit(
    100_000,
    "Probabilities in the `strategies` of the JSON for an auction or a congestion game.",
    instead="A sure bid stands for its list of probabilities, bids with private values are given "
    "by quantile, a congestion game's symmetric strategy once for all players, and routes by name.",
)

MAX_CROWD = Limit(10**12, "Players in a congestion game.")
MAX_SEATED = Limit(
    10_000, "Players of a congestion game who play, learn or are verified one by one."
)
MAX_RESOURCES = Limit(1_000, "Resources in a congestion game.")
MAX_COST_CHARACTERS = Limit(1_000, "Characters in a cost that is typed as a polynomial.")
MAX_DEGREE = Limit(20, "The degree of a typed polynomial.")
# Nested powers would inflate them.
MAX_COEFFICIENT_BITS = Limit(4_000, "Bits in a coefficient of a typed polynomial.")
# A value is kept for each load.
MAX_TABULATED_LOADS = Limit(4_000_000, "Players, when a cost is a list or a Python function.")
MAX_SUMMED_EXACTLY = Limit(
    64,
    "Players for whom such a cost is averaged exactly.",
    instead="Answers are floats unless the cost is linear.",
)
MAX_COMPARED_BOUNDS = Limit(
    256,
    "Bounds on the number of players that are all compared.",
    instead="A grid of them is tried and narrowed round its best point, and the answer says so.",
)

MAX_ROADS = Limit(50_000, "Rows in a table of roads.")
MAX_TRIPS = Limit(500_000, "Rows in a table of trips.")
MAX_TRAFFIC = Limit(10**15, "Travellers on one trip.")
MAX_ROAD_FLOWS = Limit(
    10_000_000, "Roads times the places where trips start. With --splittable, roads times trips."
)
MAX_DRIVERS = Limit(10_000, "Whole or splitting players on a road network.")
MAX_ROUTES = Limit(
    1_000, "Routes of a road network that is turned into a table, learned or played."
)
MAX_ASSIGNMENT_STEPS = Limit(
    2_000,
    "Newton steps towards a flow on a road network.",
    instead="The flow is given with its gap, as not converged.",
)
MAX_EXACT_ROUTES = Limit(
    100,
    "Routes in use beyond one for each trip, for a flow in exact fractions.",
    instead="The flow is given in decimals, with its gap.",
)
MAX_COMPARED_LOADS = Limit(
    20_000_000,
    "Ways to put whole players on routes, times routes, times roads, when all are compared.",
    instead="Best replies find one pure equilibrium, and the answer says so.",
)
MAX_PURE_ROUTINGS = Limit(
    200,
    "Pure equilibria of a road network that are listed.",
    instead="The best and the worst are given.",
)
MAX_CLOSURE_WORK = Limit(
    20_000,
    "Roads that are closed in turn to look for Braess's paradox, times roads, times origins.",
    instead="Those that selfish traffic overuses most are tried, and the answer says how many.",
)
MAX_DRAWN_PLACES = Limit(
    1_000, "Places in a drawing of a road network.", instead="There is no drawing."
)

MAX_PROGRAMS = Limit(200, "Programs in a program game.")
MAX_PROGRAM_CHARACTERS = Limit(5_000, "Characters in one program.")
# Every step on it is exact.
MAX_CELLS = Limit(10_000, "Cells of a game that is mediated or played by programs.")
MAX_INPUTS = Limit(20, "Inputs of a function for `compute`.")
MAX_FORMULA_CHARACTERS = Limit(10_000, "Characters in a formula for `compute`.")
MAX_LINKS = Limit(1_000_000, "Links in a graph for `rank`.")
MAX_PAGERANK_NODES = Limit(
    800, "Nodes for exact PageRank, which solves a dense system.", instead="Only links are counted."
)
