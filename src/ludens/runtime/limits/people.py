"""Inferring strategies from logs."""

from ludens.runtime.limits import Limit

MAX_CANDIDATES = Limit(200, "Candidates in an estimate of a population's shares.")
MAX_GROUPS = Limit(1_000, "Groups that are estimated apart.")
MAX_SAMPLES = Limit(100_000, "Bootstrap samples, or permutations in a comparison.")
MAX_STARTS = Limit(10_000, "Starts of EM.")
MAX_EM_STEPS = Limit(
    10_000, "Steps of EM from one start.", instead="The answer says that EM did not converge."
)
MAX_COUNTS = Limit(
    50_000_000,
    "Subjects times the distinct probabilities that a candidate gives, summed over the candidates.",
)
MAX_SEARCHED_CANDIDATES = Limit(
    10, "Candidates of which selection tries every set.", instead="They are dropped one at a time."
)
MAX_UNPACKED_R_BYTES = Limit(2**28, "Bytes in a log from R once it is unpacked.")
MAX_COVARIATES = Limit(
    30, "Covariates of the shares. A column of words counts all but one of them."
)
MAX_EARNINGS = Limit(
    50_000_000, "Decisions times actions, when a learner is fitted to groups or with a formula."
)
MAX_PREDICTED_ROUNDS = Limit(1_000, "Rounds over which the course of play is predicted.")
MAX_COURSE_ACTIONS = Limit(
    5_000, "Actions of all the players together, when the course of play is predicted."
)

MAX_TRAITS = Limit(12, "Traits of one candidate for a single player.")
MAX_DRAWS = Limit(100_000, "Draws of each chain for a single player.")
MAX_SOCIETY_MEMBERS = Limit(2_000, "Members in a society's log.")
