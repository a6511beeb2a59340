"""Solving trees."""

from ludens.runtime.limits import Limit

MAX_LISTED_NODES = Limit(
    20_000,
    "Nodes of a tree whose equilibria are listed, tagged and searched for empty threats.",
    instead="One Nash equilibrium is given.",
)
MAX_OUTCOME_NODES = Limit(
    200_000,
    "Nodes of a tree whose subgame-perfect outcomes are listed.",
    instead="One equilibrium is given.",
)
MAX_SEARCHED_CELLS = Limit(
    100_000,
    "Cells of the reduced normal form that is searched by default, of a tree or of a part with "
    "hidden moves.",
    instead="A tree gets an equilibrium for each outcome, and a part gets one equilibrium.",
)
MAX_EQUILIBRIA = Limit(
    1_000,
    "Equilibria of a tree in one list.",
    instead="The pure ones or one for each outcome are given, unless the method is `enumeration`.",
)
MAX_CHECKED_NODES = Limit(
    150_000,
    "Nodes times equilibria in one list, since each is checked against the whole tree.",
    instead="The list is cut short in the same way.",
)
MAX_PERFECT_OUTCOME_NODES = Limit(
    8_000_000,
    "Nodes times outcomes in a list with one subgame-perfect equilibrium for each.",
    instead="At most twenty outcomes are given.",
)
MAX_NASH_OUTCOME_NODES = Limit(
    1_000_000,
    "Nodes times outcomes in such a list of Nash equilibria.",
    instead="At most twenty subgame-perfect outcomes and twenty others are given.",
)
MAX_OUTCOME_STEPS = Limit(
    100_000,
    "Combinations of outcomes that are tried after chance or hidden moves.",
    instead="Some outcomes may be missing.",
)
MAX_LISTING_STEPS = Limit(
    30_000_000,
    "Probabilities written and corners compared while subgame-perfect equilibria are listed.",
    instead="One is given for each outcome.",
)
MAX_SPLIT_NODES = Limit(
    2_000,
    "Nodes of a constant-sum tree whose Nash equilibrium is found subgame by subgame.",
    instead="The tree is solved in one piece, and the answer need not be subgame perfect.",
)
MAX_CHEAP_SEQUENCES = Limit(
    600,
    "Sequences of both players, in a linear program that is solved exactly.",
    instead="Floats are used if they meet the tolerance.",
)
MAX_EXACT_SEQUENCES = Limit(
    4_000, "Sequences of both players, in a linear program that floats fail to solve."
)
MAX_LEMKE_SEQUENCES = Limit(20_000, "Sequences of both players, for Lemke's algorithm.")
MAX_PAIRS_OF_MOVES = Limit(
    20_000_000,
    "Pairs of moves that lie on one path, for agent quantal response and the logit method.",
)
MAX_ROUNDED_NODES = Limit(
    5_000,
    "Nodes of a tree whose logit limit is tried as simple fractions.",
    instead="The limit is in floats.",
)
MAX_ABSENT_MINDED_STEPS = Limit(
    1_000_000,
    "Nodes times cells of the reduced normal form, in a tree with imperfect recall whose plans "
    "may have to mix at each move.",
)

MAX_MOTIVE_NODES = Limit(200_000, "Nodes of a game with hidden motives.")
MAX_TIED_PLAYS = Limit(
    10_000, "Subgame-perfect ways to play one subgame at one weight of a hidden motive."
)
MAX_PURE_PROFILES = Limit(
    50_000, "Pure profiles of a game with hidden motives and imperfect information."
)
