"""Games."""

from ludens.runtime.limits import Limit

MAX_PLAYERS = Limit(30, "Players in a game.")
MAX_PAYOFFS = Limit(
    20_000_000, "Payoffs in a table, over all players, and over all states if it has types."
)
MAX_EXACT_BITS = Limit(
    4 * 10**9,
    "Bits of a game's exact payoffs together. They are held over a common denominator, which "
    "many unrelated fractions would inflate.",
)
MAX_TYPED_STATES = Limit(10_000, "States in a game with types.")

MAX_NODES = Limit(50_000_000, "Nodes in a tree. It may be of any depth.")
# OpenSpiel gives up its states one call at a time.
MAX_UNFOLDED_NODES = Limit(
    10_000_000, "Nodes in a tree from OpenSpiel, as estimated from a sample at each depth."
)
MAX_BUILT_LEAVES = Limit(1_000_000, "Leaves in a signalling game, or in a table with cheap talk.")
MAX_STRATEGIES = Limit(1_000_000, "Strategies of one player in a tree's reduced normal form.")
MAX_PLANNED_MOVES = Limit(
    20_000_000, "Reduced strategies of one player times that player's information sets."
)
MAX_STRATEGIES_WITHOUT_RECALL = Limit(
    20_000,
    "Reduced strategies of a player without perfect recall, which are counted one by one.",
    instead="An upper bound stands for their number.",
)

MAX_STOCHASTIC_STATES = Limit(50_000, "States in a stochastic game.")
MAX_FACTOR_ENTRIES = Limit(
    20_000_000,
    "Entries expected in a factor of the linear system that checks a policy of a stochastic game, "
    "if play mixes too slowly for a short iteration.",
    instead="The iteration goes on longer, and the game is refused if that fails.",
)
MAX_STATE_ACTIONS = Limit(100, "Actions of a player in one state of a stochastic game.")
MAX_STATE_CELLS = Limit(500_000, "Cells in all the states of a stochastic game.")
MAX_TRANSITIONS = Limit(5_000_000, "Transitions out of all the cells of a stochastic game.")
# Each pair has its own linear system.
MAX_STATIONARY_VALUES = Limit(
    50_000, "Pairs of pure stationary strategies times states, in the table of a stochastic game."
)
MAX_STATIONARY_ACTIONS = Limit(
    1_200,
    "Actions of both players over all states, in a stochastic game that is not zero-sum and whose "
    "logit path is followed.",
    instead="Only policy iteration is tried, which may not settle.",
)

MAX_STEPS = Limit(100_000, "Steps in `ultimatum`, moves in `centipede` and levels in `trust`.")
MAX_MOTIVE_ROUNDS = Limit(1_000, "Rounds in `why-dont-you-yes-but` and `schlemiel`.")
MAX_SEATS = Limit(10, "Players in `kuhn`.")
MAX_RANKS = Limit(1_000, "Ranks in `leduc`.")
MAX_SIDES = Limit(20, "Sides of a die in `liars-dice`.")
MAX_DICE = Limit(10, "Dice of each player in `liars-dice`.")
MAX_CARDS = Limit(20, "Cards in each hand in `goofspiel`.")

MAX_RANGE_CHARACTERS = Limit(100_000, "Characters in a hold'em range.")
MAX_RAISES = Limit(20, "Raises in one round of hold'em.")
MAX_BETTING_NODES = Limit(200_000, "Nodes in the betting of a hold'em spot.")
MAX_SPOT_NODES = Limit(
    1_000_000, "Nodes in a hold'em spot's tree, which repeats the betting for every deal."
)
MAX_VERIFIED_HANDS = Limit(
    20_000_000, "Hands times decisions in the strategies of a hold'em spot that `verify` reads."
)
MAX_LISTED_HANDS = Limit(
    50_000,
    "Hands times decisions in the JSON of a hold'em solution.",
    instead="It holds the strategy at one decision, and Python has the rest.",
)
