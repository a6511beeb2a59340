"""The game language."""

from ludens.runtime.limits import Limit

MAX_FORMULA_CHARACTERS = Limit(20_000, "Characters in one formula or set.")
MAX_NESTING = Limit(100, "Levels of nesting in a formula, with the formulas that it names.")
MAX_FORMULA_PARTS = Limit(
    200_000, "Numbers, names and signs in a formula, once its names and functions are written out."
)
MAX_POWER = Limit(10_000, "The size of an exponent.")
MAX_NUMBER_BITS = Limit(200_000, "Bits of an exact number that a formula works out.")
MAX_TRACED_PATHS = Limit(2_000, "Ways through the branches of a function given to `ludens.game`.")
MAX_MOVE_LINES = Limit(2_000, "Lines of moves, payoffs and names in a `.game` file.")
MAX_SET = Limit(100_000, "Values in one set, such as `0 to 10 by 1`.")
MAX_GROUP = Limit(1_000_000, "Players in a group.")
MAX_MEMBERS = Limit(
    1_000, "Members of groups who are followed one by one, as when they need not play alike."
)
MAX_WRITTEN_NODES = Limit(2_000_000, "Nodes in the tree that lines of moves describe.")
MAX_WRITTEN_CELLS = Limit(4_000_000, "Cells in the table that lines of moves describe.")

_OTHERWISE = "The game is solved numerically or on a grid, and with free letters it is refused."
MAX_SIGNS = Limit(
    400_000,
    "Comparisons in the exact solution of a game with letters. They take about twenty seconds. A "
    "game without letters gets a third as many, or a thousand for each move.",
    instead=_OTHERWISE,
)
MAX_ALGEBRAIC_DEGREE = Limit(
    64, "The degree of a polynomial in the exact solution of a game.", instead=_OTHERWISE
)
MAX_ALGEBRAIC_TERMS = Limit(
    3_000, "Terms of a polynomial in the exact solution of a game.", instead=_OTHERWISE
)
MAX_SWEPT = Limit(
    3,
    "Real choices, besides the last player's, that are made at once in a game that is neither "
    "aggregative nor quadratic and concave.",
    instead=_OTHERWISE,
)
MAX_QUADRATIC = Limit(40, "Real choices in a concave quadratic game.", instead=_OTHERWISE)
MAX_BRANCHES = Limit(
    1_000, "Combinations of tied replies of many players, or of many types.", instead=_OTHERWISE
)
MAX_AGENT_STATES = Limit(4_096, "Ways in which finite private draws can fall.", instead=_OTHERWISE)
MAX_INTEGRATED = Limit(
    6,
    "Members of a group with real draws whose payoffs depend on more than the highest or the "
    "lowest rival and on sums.",
    instead=_OTHERWISE,
)
MAX_PARTITION = Limit(
    25, "Intervals in an equilibrium of cheap talk.", instead="Finer partitions are not listed."
)
MAX_MIXING = Limit(
    8,
    "Different players or private types in a contest with a mixed equilibrium.",
    instead="Only pure equilibria are looked for.",
)
MAX_UNLIKE = Limit(
    50,
    "Members of a group with real choices whose equilibria are all sought.",
    instead="Only those in which they play alike are listed.",
)

MAX_LETTERS = Limit(12, "Letters that are left free.")
MAX_LETTERED_CELLS = Limit(
    5_000, "Cells of a table, or nodes or plans of a tree, with free letters."
)
MAX_LETTERED_BASES = Limit(
    4_000,
    "Pairs of supports in a table with free letters, after dominated actions are removed. A 7×7 "
    "table has 3,432.",
)
