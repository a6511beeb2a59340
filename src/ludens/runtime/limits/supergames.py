"""Solving a repeated game."""

from ludens.runtime.limits import Limit

MAX_STAGE_CELLS = Limit(40_000, "Cells of a table that `solve` repeats.")
MAX_REPETITIONS = Limit(1_000, "Rounds of a finitely repeated game.")
MAX_TOTALS = Limit(
    5 * 10**6,
    "Equilibrium payoffs of a finitely repeated game, over all its rounds. One that is too long "
    "for 64 bits counts as ten, or more if it has hundreds of digits.",
)
MAX_TOTALS_TRIED = Limit(
    2 * 10**7, "Players times cells times the payoffs that may follow, in a round of such a game."
)
MAX_PLANS = Limit(
    100,
    "Payoffs of a finitely repeated game that get a plan.",
    instead="The chosen payoff and those with the greatest sums get one. All are listed.",
)
MAX_EXPECTED_ROUNDS = Limit(
    10_000,
    "Expected rounds, 1/(1 - discount), of an endless game. That allows a discount of 0.9999.",
)
# Many players make many.
MAX_FACES = Limit(3_000, "Corners or faces met on the way to the folk theorem's set.")
MAX_PUNISHMENT_ROUNDS = Limit(
    30,
    "Rounds of a punishment without a public coin, before it starts to cycle.",
    instead="A longer one is not tried. The answer says how much harsher any could be.",
)
MAX_MIXED_CELLS = Limit(
    2_500,
    "Cells of a table for two whose folk theorem comes with mixed minmax values.",
    instead="Only the pure values are given. `--concept minmax` has the others.",
)
MAX_MIXED_GROUP_CELLS = Limit(
    32,
    "Cells of such a table for three or more players.",
    instead="Only the pure values are given.",
)
