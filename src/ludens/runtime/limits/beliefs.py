"""Beliefs and signalling."""

from ludens.runtime.limits import Limit

MAX_BELIEF_NODES = Limit(
    200_000, "Nodes of a tree in which beliefs are worked out exactly. This holds for `verify` too."
)
MAX_SEARCHED_NODES = Limit(
    2_000,
    "Nodes of a tree with imperfect information, for a list of equilibria with beliefs. A "
    "larger tree within the next limit gets one equilibrium.",
)
MAX_PIVOTED_MOVES = Limit(
    600,
    "Moves of one or two players, for following trembles by Lemke's algorithm in a larger tree.",
)
MAX_RESTARTED_MOVES = Limit(
    60,
    "Moves of a tree in which more such equilibria are sought from other starts.",
    instead="The list may be shorter.",
)
# Polynomials in the size of a tremble have a term for each.
MAX_TREMBLING_DEPTH = Limit(
    500, "Moves on one path, for perfect equilibria with perfect information and ties."
)
MAX_TRACED_MOVES = Limit(
    200,
    "Moves of a tree in which a perfect equilibrium of three or more players is traced "
    "numerically, if no exact one was found.",
    instead="The list may be empty, and the answer says so.",
)
MAX_TRACING_STEPS = Limit(3_000, "Steps along one such path.", instead="Another path is tried.")
MAX_ORDER_CELLS = Limit(
    1_000_000,
    "Cells of the linear program that tests whether beliefs are consistent.",
    instead="The test is undecided.",
)
MAX_SUPPORTS = Limit(
    3_000,
    "Supports of beliefs that are tried for one group of linked information sets.",
    instead="The search is undecided.",
)
MAX_FAILURES = Limit(
    50, "Failures of one test that `verify` reports.", instead="The rest are left out."
)
MAX_STEPS = Limit(
    250_000,
    "Nodes evaluated in one search through profiles.",
    instead="The list is marked incomplete.",
)
MAX_LISTED = Limit(
    500,
    "Pure equilibria with beliefs in one list.",
    instead="Only those with new payoffs are added, and the list is marked incomplete.",
)
MAX_CANDIDATES = Limit(
    30, "Mixed equilibria that are tested for beliefs.", instead="The rest are not tried."
)
MAX_REDUCED_STRATEGIES = Limit(
    36,
    "Reduced strategies of both players, when each Nash outcome is tested for sequential support.",
    instead="That step is skipped, and the answer says so.",
)

MAX_SIGNALLING_NODES = Limit(20_000, "Nodes of a tree for `signal`.")
MAX_TYPES = Limit(8, "Types of the sender.")
MAX_MESSAGES = Limit(40, "Messages of one type, and ways to hear one message.")
MAX_REPLIES = Limit(100, "Actions of the receiver after a message.")
# Every subset of them is tried.
MAX_CONFUSED = Limit(16, "Pairs of a type and a message that can be heard alike.")
MAX_CORNERS = Limit(
    1_000, "Extreme points of one polytope in the search.", instead="The list is marked incomplete."
)
MAX_EQUILIBRIA = Limit(
    2_000, "Equilibria of a signalling game in one list.", instead="The list is marked incomplete."
)
MAX_ANNOUNCEMENTS = Limit(300, "Actions of the speaker in cheap talk.")
