"""Societies and rules."""

from ludens.runtime.limits import Limit

MAX_RULE_CHARACTERS = Limit(10_000, "Characters in a rule.")
MAX_RULE_NESTING = Limit(40, "Levels of nesting in a rule.")
MAX_ROUNDS_BACK = Limit(100, "Uses of `before` around one round of a rule.")
# Only rules that compare many rounds come near.
MAX_CASES_PER_MOVE = Limit(10**6, "Estimated steps for one move of a rule in a match.")

MAX_KINDS = Limit(500, "Kinds in a society.")
MAX_GENERATIONS = Limit(10**6, "Generations of a society.")
MAX_SAMPLES = Limit(10**6, "Samples of a society.")
# Floats count exactly up to here.
MAX_FINITE_MEMBERS = Limit(2**53, "Members of a finite society.")
# It is held as a matrix of links.
MAX_NETWORK_MEMBERS = Limit(5_000, "Members of a society on a network.")
# About a billion take a second.
MAX_SOCIETY_OPERATIONS = Limit(10**12, "Estimated operations for one generation of a society.")
# Each worker plays one at a time.
MAX_SOCIETY_BYTES = Limit(4 * 2**30, "Estimated bytes for one generation of a society.")
MAX_PERIODS = Limit(
    1_000,
    "Rounds whose defections are reported one by one.",
    instead="They are reported by periods of several rounds.",
)
MAX_REPORTED_SHARES = Limit(
    4_000_000,
    "Rounds times pairs of kinds whose defections are reported.",
    instead="They are reported by periods of several rounds.",
)

MAX_EXPLAINED_ROUNDS = Limit(100_000, "The round of a move that is explained.")
MAX_EXPLAINED_BYTES = Limit(2**30, "Bytes of history kept to explain a move.")
MAX_EXPLAINED_CASES = Limit(
    10**10, "Cases of a rule, as it is written, that are gone through to explain a move."
)

MAX_CHECKED_PLAYERS = Limit(20, "Players in the societies searched by `properties`.")
MAX_CHECKED_ROUNDS = Limit(1_000, "Rounds in the histories searched by `properties`.")
MAX_CHECKED_RULES = Limit(
    200, "Rules that `properties` checks, and rules that it checks them against."
)
# Each takes some microseconds and some hundred bytes.
MAX_GATES = Limit(2_000_000, "Estimated logic gates for one player's moves in `properties`.")

# It holds a kind's moves in one machine word.
MAX_SEARCHED_KINDS = Limit(60, "Resident kinds in a `search`.")
MAX_SEARCHED_ROUNDS = Limit(10_000, "Rounds in a `search`.")
MAX_SEARCHED_GENERATIONS = Limit(10_000, "Generations in a `search`.")
# The largest takes about 1 GB.
MAX_EXHAUSTIVE_SIZE = Limit(6, "The size up to which a `search` tries every rule.")
MAX_EXTENSIONS = Limit(10_000_000, "Variations of the best rules that a `search` tries.")
MAX_EXTENDED_SIZE = Limit(
    16,
    "The size of a rule that a `search` makes by varying another.",
    instead="A rule is not tried.",
)
MAX_WINNERS = Limit(100, "Best rules that a `search` lists.")
MAX_TRIAL_STEPS = Limit(
    20_000_000,
    "Steps that a `search` spends on one rule, of which some hundred million take a second.",
    instead="The rule is skipped and counted, and a society that costs so "
    "much by itself is refused.",
)

# Each doubles the labels' combinations.
MAX_PUBLIC_NORMS = Limit(5, "Different norms in a society with public labels.")
MAX_PUBLIC_KINDS = Limit(32, "Kinds in a society with public labels.")
# Each has an opinion of every other.
MAX_PRIVATE_MEMBERS = Limit(5_000, "Members of a society with private labels.")
# Some hundred million take a second.
MAX_JUDGEMENTS = Limit(10**11, "Rounds times members in a generation with private labels.")
MAX_PRIVATE_TABLES = Limit(10**7, "Samples times pairs of kinds with private labels.")
