"""Analysis."""

from ludens.runtime.limits import Limit

# Its sizes keep each part to about a second, and are no clock, so that an answer has the same
# parts on every machine.
MAX_CELLS_FOR_EFFICIENCY = Limit(
    40_000,
    "Cells of a table for efficiency and Pareto efficient cells in `analyze`.",
    instead="These are left out, and `solve` takes the game.",
)
MAX_CELLS_FOR_DOMINANCE = Limit(
    10_000,
    "Cells of a table for strict dominance and maximin in `analyze`.",
    instead="These are left out.",
)
MAX_CELLS_FOR_COMMITMENT = Limit(
    2_500,
    "Cells of a table for weak dominance and Stackelberg equilibria in `analyze`.",
    instead="These are left out.",
)
MAX_CELLS_FOR_CORRELATION = Limit(
    256, "Cells of a table for correlated equilibria in `analyze`.", instead="These are left out."
)

MAX_LEARNING_PLAYERS = Limit(
    6, "Players of a table that learners play in `analyze`.", instead="That section is left out."
)
MAX_LEARNING_ACTIONS = Limit(
    64, "Actions of all players together in such a table.", instead="That section is left out."
)
MAX_LEARNING_CELLS = Limit(1_024, "Cells of such a table.", instead="That section is left out.")

MAX_NODES_OPPOSED = Limit(
    100_000,
    "Nodes of a tree with imperfect information for Nash and subgame-perfect equilibria in "
    "`analyze`, with one player or two whose payoffs have a constant sum.",
    instead="These are left out.",
)
MAX_NODES_OF_TWO = Limit(
    3_000,
    "Nodes of such a tree with any other two players.",
    instead="These equilibria are left out.",
)
MAX_NODES_OF_MANY = Limit(
    300, "Nodes of such a tree with more players.", instead="These equilibria are left out."
)
MAX_NODES_WITH_BELIEFS = Limit(
    130,
    "Nodes of a tree for sequential equilibria and the refinements of signalling games in "
    "`analyze`.",
    instead="These are left out.",
)
MAX_NODES_TABULATED = Limit(
    3_000,
    "Nodes of a tree, or of the tree of a game with types, that `analyze` turns into a table.",
    instead="Learners and populations go move by move.",
)
MAX_CELLS_TABULATED = Limit(
    256,
    "Cells of a table of whole plans in `analyze`.",
    instead="Learners and populations go move by move, and people are left out.",
)
MAX_SIZE_BY_MOVES = Limit(
    50_000,
    "Size of a game that learners and populations play move by move in `analyze`: a tree's nodes, "
    "states times cells, or in other games the product of the players' numbers of moves.",
    instead="Those sections are left out, and `learn` and `evolve` take the game.",
)
MAX_MOVES_FOLLOWED = Limit(
    5_000, "Moves of all players together in such a game.", instead="Those sections are left out."
)
MAX_SUPPORTS_OF_PLANS = Limit(
    184_756,
    "Pairs of supports in such a table, for the mixed Nash equilibria of two players with "
    "perfect information in `analyze`; this is as many as in a 10x10 table.",
    instead="Only the pure ones are listed, and `solve` lists the rest.",
)
MAX_ANALYZED_CELLS = Limit(
    10_000,
    "Cells of a game whose first moves `analyze` predicts.",
    instead="That section is left out.",
)
