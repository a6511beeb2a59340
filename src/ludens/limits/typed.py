"""Typed games."""

# Equilibria of a typed game in one list. Past it, the list is marked incomplete.
MOST_EQUILIBRIA = 1_000
# Choices tried in a search for pure equilibria, each counting once for each state that it reads.
# That is about five types of five actions for each of two players. Past it, the list is marked
# incomplete.
MOST_SEARCH_STEPS = 1_000_000
# Payoffs of a game in which actions that only a mixture dominates, or that are dominated only on
# average, are set aside before solving. Past it, only those that one action always beats are.
MOST_SIFTED_PAYOFFS = 50_000
# Types times one less than the actions, for each of two players whose Bayes-Nash equilibria are
# listed type by type. Past it, the game is solved as a tree.
MOST_FREE_PROBABILITIES = 6
# Types of each of those players. Past it, the game is solved as a tree.
MOST_LISTED_TYPES = 5
# Cells of the table in which every type of three or more players is a player. Past it, the search
# for mixed equilibria is not exhaustive.
MOST_AGENT_CELLS = 20_000
# Unknowns on the path to a mixed equilibrium: each type's actions, and for each player and state
# one more for safety levels, or one per action for regret and ratio. Past it, only pure equilibria
# are sought.
MOST_UNKNOWNS = 1_200
# Payoffs of a game whose mixed equilibria are recognised as fractions of up to about 45 digits.
# Past it, only those of up to 4 digits are.
MOST_REFINED_PAYOFFS = 5_000
