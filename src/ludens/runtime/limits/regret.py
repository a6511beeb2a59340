"""Regret minimisation and hold'em."""

from ludens.runtime.limits import Limit

MAX_PROGRAMMED_MOVES = Limit(
    10_000,
    "Moves in a two-player constant-sum tree that is solved by a linear program by default.",
    instead="Regret minimisation finds an approximate equilibrium.",
)
MAX_ITERATIONS = Limit(10**12, "Iterations of regret minimisation.")
MAX_SOLVING_GIGABYTES = Limit(
    8, "Gigabytes that a tree or a hold'em spot may need, unless `--memory-limit` is given."
)

MAX_SAMPLING_GIGABYTES = Limit(
    2,
    "Gigabytes for the information sets that sampling meets, about a million, unless "
    "`--memory-limit` is given.",
    instead="The run ends with what it has.",
)
MAX_MOVES_IN_A_PLAY = Limit(1_000_000, "Moves in one sampled play.")
MAX_ASSESSED_NODES = Limit(
    500_000,
    "Nodes of a tree that is built from rules to measure a sampled profile's regret.",
    instead="Payoffs are estimated from plays and regret is unknown.",
)
MAX_ASSESSED_CARD_NODES = Limit(
    10_000_000,
    "Nodes of such a tree for a card game of the catalogue.",
    instead="Payoffs are estimated from plays and regret is unknown.",
)
