"""Files."""

from ludens.runtime.limits import Limit

MAX_FILE_BYTES = Limit(256 * 2**20, "Bytes in a file that is read.")
# A workbook is a zip archive.
MAX_WORKBOOK_BYTES = Limit(2**30, "Bytes in a workbook once it is unpacked.")
MAX_SHEET_CELLS = Limit(
    20_000_000, "Cells of a sheet, from A1 to the last row and column that are filled."
)
# This is the limit of Python's CSV reader.
MAX_CELL_CHARACTERS = Limit(131_072, "Characters in one cell of a text table.")
MAX_DIGITS = Limit(1_000, "Characters in one written number.")
# Differences of payoffs must fit a float.
MAX_EXPONENT = Limit(300, "The power of ten of a number.")

MAX_LOG_ROWS = Limit(10_000_000, "Rows in a log of repeated play, whether it is read or written.")
MAX_LOGGED_ACTIONS = Limit(100, "Actions in a log that is read.")
MAX_PREAMBLE_CHARACTERS = Limit(
    20_000,
    "Characters of titles and notes above a log's header.",
    instead="The first line is the header.",
)

MAX_EXPERIMENT_ACTIONS = Limit(500, "Actions of a player in an experiment's file of games.")
MAX_COUNT = Limit(10**9, "The count in one row of an experiment's file of choices.")

# A lattice of ten million nodes has as many.
MAX_EDGES = Limit(20_000_000, "Edges in a network.")
