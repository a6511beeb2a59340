"""Groups of identical players with finitely many actions."""

from ludens.runtime.limits import Limit

MAX_COUNTED_PAYOFFS = Limit(
    2_000_000,
    "Payoffs of a group's member, one for each of its actions and each way to count the others by "
    "theirs. That is 7 actions for 21 players, or 3 for 1,000. Past it, `solve` gives only "
    "symmetric equilibria that use few actions.",
)
MAX_COUNTED_TYPE_PAYOFFS = Limit(
    100_000,
    "Such payoffs of one type, for the symmetric equilibria of a game with types.",
    instead="The symmetric ones are picked from what the usual search finds.",
)
MAX_SYMMETRIC_WORK = Limit(
    30_000_000,
    "Work in the search for symmetric equilibria that mix, which is a few seconds.",
    instead="The list is marked incomplete.",
)
MAX_SUBDIVIDED_COEFFICIENTS = Limit(
    400_000,
    "Coefficients of the equations in several probabilities, for a proof that all their solutions "
    "are found. That is two groups of about 300 with two actions each.",
    instead="Newton's method looks for solutions, and the list is marked incomplete.",
)
MAX_ISOLATED_DEGREE = Limit(
    3_000,
    "Other players who mix two actions, for the exact isolation of every root.",
    instead="The list is complete only if Descartes's rule of signs shows it.",
)
MAX_WEIGHT_BITS = Limit(
    10**9,
    "Bits in the exact probabilities of all the ways to count the others.",
    instead="Payoffs and regret are floats.",
)
MAX_COUNTED_EQUILIBRIA = Limit(
    5_000,
    "Pure equilibria that differ by more than renaming, in one list.",
    instead="The list ends and is marked incomplete.",
)
MAX_SEATED_MEMBERS = Limit(10_000, "Members of groups who play or learn one by one.")
