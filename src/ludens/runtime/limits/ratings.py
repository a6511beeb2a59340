"""Ratings and the double oracle."""

from ludens.runtime.limits import Limit

MAX_RATED_AGENTS = Limit(2_000, "Agents that are rated together.")
MAX_RATING_SAMPLES = Limit(10_000, "Tables that are drawn for the intervals of ratings.")
MAX_SIMULATED_MATCHES = Limit(10**9, "Matches that `rate` may ask of a simulator.")
MAX_AGENTS_WITH_INTERVALS = Limit(
    400,
    "Agents whose Nash averages and alpha-rank get intervals by default.",
    instead="Only Elo has intervals, unless `--samples` is given.",
)
MAX_ORACLE_ITERATIONS = Limit(
    1_000,
    "Iterations of the double oracle by default.",
    instead="It says that it has not converged. `--iterations` allows more.",
)
