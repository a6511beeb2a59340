"""Solving tables."""

from ludens.runtime.limits import Limit

MAX_ENUMERATED_SUPPORTS = Limit(
    137_846_528_820,
    "Pairs of equal-sized supports in a two-player table whose equilibria are all listed by "
    "default, once dominated actions are gone: those of 20x20, or of about 8x80 or 5x400.",
    instead="The search gets about a second, and the list is marked incomplete "
    "if that is not enough.",
)
MAX_TRIAL_ACTIONS = Limit(
    240,
    "Undominated actions of both players, for that short search.",
    instead="The pure equilibria and one more are listed, unless the method is `enumeration`.",
)
MAX_ENUMERATED_ACTIONS = Limit(
    1_000, "Undominated actions of both players, for the method `enumeration`."
)
MAX_BATCH_NUMBERS = Limit(
    100_000_000,
    "Payoffs of the games in one call of `solve_many`, and probabilities of their equilibria.",
)
MAX_LISTED_PROBABILITIES = Limit(
    10_000_000,
    "Probabilities in one list of equilibria, which is enough for the 262,143 of an 18x18 "
    "coordination game.",
    instead="The list ends and is marked incomplete.",
)
MAX_SEGMENTS = Limit(
    100_000,
    "Segments between the extreme equilibria of two players.",
    instead="The equilibria are listed without their segments and components.",
)

# Their equations have a row and a column for each.
MAX_MIXED_ACTIONS = Limit(
    3_000,
    "Actions of all players, for quantal response and the methods `supports`, `homotopy` and "
    "`logit`.",
)
MAX_SEARCHED_SUPPORTS = Limit(
    5_000,
    "Combinations of supports that are searched by default with three or more players.",
    instead="The pure equilibria and one more are listed, unless the method is `supports`.",
)
MAX_SEARCHED_SUPPORT_CELLS = Limit(
    200_000,
    "Those combinations times the cells of the largest that is likely to hold an equilibrium.",
    instead="The pure equilibria and one more are listed, unless the method is `supports`.",
)
MAX_SUPPORT_REGIONS = Limit(
    50_000,
    "Regions into which the strategies on one combination of supports are divided.",
    instead="The list holds what Newton's method finds there, and is marked incomplete.",
)
MAX_LOGIT_STEPS = Limit(
    50_000, "Steps along a logit path.", instead="The path is reported as lost."
)

MAX_TREMBLING_PAYOFFS = Limit(
    5_000_000,
    "Payoffs read to prove that equilibria are perfect or proper.",
    instead="The remaining equilibria with ties are not proved proper, nor "
    "with three or more players "
    "perfect.",
)
MAX_RANKING_WORK = Limit(
    2_000_000_000,
    "Work in the search for every proper equilibrium of two players, which is a few seconds and"
    " enough for most games up to 6x6.",
    instead="The list is marked incomplete.",
)
MAX_RANKED_ACTIONS = Limit(
    250,
    "Actions of both players, for a proper equilibrium when ties defeat every quick proof. "
    "40x40 then takes seconds, and 80x80 about a minute.",
)
MAX_STABILITY_ENTRIES = Limit(
    1_000_000,
    "Entries worked out to test one equilibrium for evolutionary stability, which is enough for"
    " 12 unplayed best replies.",
    instead="The tag is undecided.",
)

MAX_COMPARED_CELLS = Limit(
    4_000_000, "Cells of a table, for iterated dominance and Pareto efficiency."
)
MAX_WRITTEN_CELLS = Limit(
    2_000,
    "Pareto efficient or rationalizable cells that JSON writes out as strategies.",
    instead="The rest are only in `cells` or `surviving`.",
)
MAX_WRITTEN_PROBABILITIES = Limit(
    500_000,
    "Probabilities in those strategies.",
    instead="The rest of the cells are only in `cells`.",
)
MAX_MAXIMIN_CELLS = Limit(
    5_000_000, "Cells of a table, for maximin strategies, and for the minmax values of two players."
)
MAX_PUNISHMENT_CELLS = Limit(
    600_000, "Cells of a table, for the minmax values of three or more players."
)
MAX_BOUNDING_ENTRIES = Limit(
    150_000,
    "Payoffs read to bound what independent opponents can do, for one minmax value or one "
    "action's rationalizability with three or more players.",
    instead="The value is only bounded, or the action is undecided.",
)
# It can take a linear program for each of the follower's actions.
MAX_COMMITMENT_CELLS = Limit(250_000, "Cells of a table, for a Stackelberg equilibrium.")
MAX_MEDIATED_CELLS = Limit(250_000, "Cells of a table, for correlated equilibria.")
MAX_PROGRAM_ENTRIES = Limit(
    5_000_000,
    "Cells times ways to disobey the mediator in one cell, for correlated equilibria. That allows "
    "135x135 once dominated actions are gone. The worst equilibrium of a random game spreads over "
    "about half its cells, and can take far longer than the best.",
)
MAX_EXACT_LOTTERY_CELLS = Limit(
    1_000,
    "Cells in an exact correlated equilibrium, if each player's payoffs are whole steps, at most "
    "1,023, above their least.",
    instead="Floats are used if they meet the tolerance.",
)
MAX_EXACT_LOTTERY_BITS = Limit(
    4_000,
    "With finer payoffs, those cells times the bits of a payoff, which is about the length of each "
    "fraction. That is some 60 cells for floats of full precision.",
    instead="Floats are used if they meet the tolerance.",
)
