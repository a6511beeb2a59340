"""Playing and testing agents."""

from ludens.runtime.limits import Limit

MAX_MATCHES = Limit(100_000, "Matches that a person plays at one sitting.")

MAX_BATTERY_ROUNDS = Limit(
    100_000, "Rounds in a match of the battery, and on average in a treatment of the people's log."
)
MAX_BATTERY_SAMPLES = Limit(10_000, "Samples behind each figure of the battery.")
MAX_BATTERY_STATES = Limit(
    5_000,
    "Pairs of states of an agent and its opponent in the battery.",
    instead="Their match is sampled.",
)
MAX_TREATMENTS = Limit(500, "Treatments in the people's log.")

MAX_MEMORY = Limit(1_000, "Past rounds that an agent observes in a repeated game's environment.")
MAX_MEMBERS = Limit(200, "Members in a society's environment.")
