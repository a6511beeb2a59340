"""Beliefs and signalling."""

# Nodes of a tree for `verify`, and for equilibria with beliefs.
MOST_BELIEF_NODES = 200_000
# Nodes of a tree with unseen moves in which those equilibria are sought, unless it is within the
# next limit. A larger tree that is taken gets one equilibrium.
MOST_SEARCHED_NODES = 2_000
# Moves of one or two players, for following trembles by Lemke's algorithm in a larger tree.
MOST_PIVOTED_MOVES = 600
# Moves of a tree in which more such equilibria are sought from other starts. Past it, the list may
# be shorter.
MOST_RESTARTED_MOVES = 60
# Moves on one path, for perfect equilibria with perfect information and ties. Polynomials in the
# size of a tremble have a term for each.
MOST_TREMBLING_DEPTH = 500
# Moves of a tree in which a perfect equilibrium of three or more players is traced numerically, if
# no exact one was found. Past it, the list may be empty, and the answer says so.
MOST_TRACED_MOVES = 200
# Steps along one such path. Past it, another path is tried.
MOST_TRACING_STEPS = 3_000
# Cells of the linear program that tests whether beliefs are consistent. Past it, the test is
# undecided.
MOST_ORDER_CELLS = 1_000_000
# Kinds of belief tried for one group of linked information sets. Past it, the search is undecided.
MOST_SUPPORTS = 3_000
# Failures of one test that `verify` reports. Past it, the rest are left out.
MOST_FAILURES = 50
# Nodes evaluated in one search through profiles. Past it, the list is marked incomplete.
MOST_STEPS = 250_000
# Pure equilibria with beliefs in one list. Past it, only those with new payoffs are added, and the
# list is marked incomplete.
MOST_LISTED = 500
# Mixed equilibria that are tested for beliefs. Past it, the rest are not tried.
MOST_CANDIDATES = 30
# Reduced strategies of both players, when each Nash outcome is tested for sequential support. Past
# it, that step is skipped, and the answer says so.
MOST_REDUCED_STRATEGIES = 36

# Nodes of a tree for `signal`.
MOST_SIGNALLING_NODES = 20_000
# Types of the sender.
MOST_TYPES = 8
# Messages of one type, and ways to hear one message.
MOST_MESSAGES = 40
# Actions of the receiver after a message.
MOST_REPLIES = 100
# Pairs of a type and a message that can be heard alike. Every subset of them is tried.
MOST_CONFUSED = 16
# Extreme points of one polytope in the search. Past it, the list is marked incomplete.
MOST_CORNERS = 1_000
# Equilibria of a signalling game in one list. Past it, the list is marked incomplete.
MOST_EQUILIBRIA = 2_000
# Actions of the speaker, for `talk`.
MOST_ANNOUNCEMENTS = 300
