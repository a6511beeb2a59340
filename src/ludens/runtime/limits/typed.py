"""Typed games."""

from ludens.runtime.limits import Limit

MAX_EQUILIBRIA = Limit(
    1_000, "Equilibria of a typed game in one list.", instead="The list is marked incomplete."
)
MAX_SEARCH_STEPS = Limit(
    1_000_000,
    "Choices tried in a search for pure equilibria, each counting once for each state that it "
    "reads. That is about five types of five actions for each of two players.",
    instead="The list is marked incomplete.",
)
MAX_SIFTED_PAYOFFS = Limit(
    50_000,
    "Payoffs of a game in which actions that only a mixture dominates, or that are dominated "
    "only on average, are set aside before solving.",
    instead="Only those that one action always beats are.",
)
MAX_FREE_PROBABILITIES = Limit(
    6,
    "Types times one less than the actions, for each of two players whose Bayes-Nash equilibria"
    " are listed type by type.",
    instead="The game is solved as a tree.",
)
MAX_LISTED_TYPES = Limit(
    5, "Types of each of those players.", instead="The game is solved as a tree."
)
MAX_AGENT_CELLS = Limit(
    20_000,
    "Cells of the table in which every type of three or more players is a player.",
    instead="The search for mixed equilibria is not exhaustive.",
)
MAX_UNKNOWNS = Limit(
    1_200,
    "Unknowns on the path to a mixed equilibrium: each type's actions, and for each player and "
    "state one more for safety levels, or one per action for regret and ratio.",
    instead="Only pure equilibria are sought.",
)
MAX_REFINED_PAYOFFS = Limit(
    5_000,
    "Payoffs of a game whose mixed equilibria are recognised as fractions of up to about 45 "
    "digits.",
    instead="Only those of up to 4 digits are.",
)
