"""Workers and sweeps."""

from ludens.runtime.limits import Limit

MAX_WORKERS = Limit(1_024, "Threads or local worker processes.")
MAX_SWEEP_RUNS = Limit(1_000_000, "Runs in a sweep: the points of its grid times its seeds.")
MAX_SWEEP_ROWS = Limit(20_000_000, "Rows in a sweep's table, judged from each run as it finishes.")
MAX_PLACEHOLDER_CHARACTERS = Limit(200, "Characters between one pair of braces in a sweep's file.")
MAX_SWEEP_NESTING = Limit(20, "Lists and tables within one another in a sweep's file.")
