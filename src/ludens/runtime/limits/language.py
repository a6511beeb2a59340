"""The game language."""

from ludens.runtime.limits import Limit

MAX_FORMULA_CHARACTERS = Limit(20_000, "Characters in one formula or set.")
MAX_NESTING = Limit(100, "Levels of nesting in a formula, with the formulas that it names.")
MAX_POWER = Limit(10_000, "The size of an exponent.")
MAX_NUMBER_BITS = Limit(200_000, "Bits of an exact number that a formula works out.")
MAX_MOVE_LINES = Limit(2_000, "Lines of moves, payoffs and names in a `.game` file.")
MAX_SET = Limit(100_000, "Values in one set, such as `0 to 10 by 1`.")
MAX_GROUP = Limit(1_000_000, "Players in a group.")
MAX_MEMBERS = Limit(
    1_000, "Members of groups who are followed one by one, as when they need not play alike."
)
MAX_WRITTEN_NODES = Limit(2_000_000, "Nodes in the tree that lines of moves describe.")
MAX_WRITTEN_CELLS = Limit(4_000_000, "Cells in the table that lines of moves describe.")
