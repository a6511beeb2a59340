"""Solving trees."""

# Nodes of a tree whose equilibria are listed, tagged and searched for empty threats. Past it, one
# Nash equilibrium is given.
MOST_LISTED_NODES = 20_000
# Nodes of a tree whose subgame-perfect outcomes are listed. Past it, one equilibrium is given.
MOST_OUTCOME_NODES = 200_000
# Cells of the reduced normal form that is searched by default, of a tree or of a part with hidden
# moves. Past it, a tree gets an equilibrium for each outcome, and a part gets one equilibrium.
MOST_SEARCHED_CELLS = 100_000
# Equilibria of a tree in one list. Past it, the pure ones or one for each outcome are given, unless
# the method is `enumeration`.
MOST_EQUILIBRIA = 1_000
# Nodes times equilibria in one list, since each is checked against the whole tree. Past it, the
# list is cut short in the same way.
MOST_CHECKED_NODES = 150_000
# Nodes times outcomes in a list with one subgame-perfect equilibrium for each. Past it, at most
# twenty outcomes are given.
MOST_PERFECT_OUTCOME_NODES = 8_000_000
# Nodes times outcomes in such a list of Nash equilibria. Past it, at most twenty subgame-perfect
# outcomes and twenty others are given.
MOST_NASH_OUTCOME_NODES = 1_000_000
# Combinations of outcomes that are tried after chance or hidden moves. Past it, some outcomes may
# be missing.
MOST_OUTCOME_STEPS = 100_000
# Probabilities written and corners compared while subgame-perfect equilibria are listed. Past it,
# one is given for each outcome.
MOST_LISTING_STEPS = 30_000_000
# Nodes of a constant-sum tree whose Nash equilibrium is found subgame by subgame. Past it, the tree
# is solved in one piece, and the answer need not be subgame perfect.
MOST_SPLIT_NODES = 2_000
# Sequences of both players, in a linear program that is solved exactly. Past it, floats are used if
# they meet the tolerance.
MOST_CHEAP_SEQUENCES = 600
# Sequences of both players, in a linear program that floats fail to solve.
MOST_EXACT_SEQUENCES = 4_000
# Sequences of both players, for Lemke's algorithm.
MOST_LEMKE_SEQUENCES = 20_000
# Pairs of moves that lie on one path, for agent quantal response and the method `logit`.
MOST_PAIRS_OF_MOVES = 20_000_000
# Nodes of a tree whose logit limit is tried as simple fractions. Past it, the limit is in floats.
MOST_ROUNDED_NODES = 5_000
# Nodes times cells of the reduced normal form, in a tree with imperfect recall whose plans may have
# to mix at each move.
MOST_ABSENT_MINDED_STEPS = 1_000_000

# Nodes of a game with hidden motives.
MOST_MOTIVE_NODES = 200_000
# Ways to play one of its subgames that are all subgame perfect at one weight.
MOST_TIED_PLAYS = 10_000
# Ways to pick an action at every information set, if it has unseen moves.
MOST_PURE_PROFILES = 50_000
