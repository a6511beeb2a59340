"""Solving tables."""

# Pairs of equal-sized supports in a two-player table whose equilibria are all listed by default,
# once dominated actions are gone: those of 20x20, or of about 8x80 or 5x400. Past it, the search
# gets about a second, and the list is marked incomplete if that is not enough.
MOST_ENUMERATED_SUPPORTS = 137_846_528_820
# Undominated actions of both players in a table that gets that second. Past it, the pure
# equilibria and one more are listed, unless the method is `enumeration`.
MOST_TRIAL_ACTIONS = 240
# Undominated actions of both players, for the method `enumeration`.
MOST_ENUMERATED_ACTIONS = 1_000
# Probabilities in one list of equilibria, which is enough for the 262,143 of an 18x18 coordination
# game. Past it, the list ends and is marked incomplete.
MOST_LISTED_PROBABILITIES = 10_000_000
# Segments between the extreme equilibria of two players. Past it, the equilibria are listed without
# their segments and components.
MOST_SEGMENTS = 100_000

# Actions of all players, for quantal response and the methods `supports`, `homotopy` and `logit`.
# Their equations have a row and a column for each.
MOST_MIXED_ACTIONS = 3_000
# Combinations of supports that are searched by default with three or more players. Past it, the
# pure equilibria and one more are listed, unless the method is `supports`.
MOST_SEARCHED_SUPPORTS = 5_000
# Those combinations times the cells of the largest that is likely to hold an equilibrium. Past it,
# the pure equilibria and one more are listed, unless the method is `supports`.
MOST_SEARCHED_SUPPORT_CELLS = 200_000
# Regions into which the strategies on one combination of supports are divided. Past it, the list
# holds what Newton's method finds there, and is marked incomplete.
MOST_SUPPORT_REGIONS = 50_000
# Steps along a logit path. Past it, the path is reported as lost.
MOST_LOGIT_STEPS = 50_000

# Payoffs read by the arguments about trembles. Past it, the remaining equilibria with ties are not
# proved proper, nor with three or more players perfect.
MOST_TREMBLING_PAYOFFS = 5_000_000
# Work in the search for every proper equilibrium of two players, which is a few seconds and enough
# for most games up to 6x6. Past it, the list is marked incomplete.
MOST_RANKING_WORK = 2_000_000_000
# Actions of both players, for a proper equilibrium when ties defeat every quick proof. 40x40 then
# takes seconds, and 80x80 about a minute.
MOST_RANKED_ACTIONS = 250
# Entries worked out to test one equilibrium for evolutionary stability, which is enough for 12
# unplayed best replies. Past it, the tag is undecided.
MOST_STABILITY_ENTRIES = 1_000_000

# Cells of a table, for iterated dominance and Pareto efficiency.
MOST_COMPARED_CELLS = 4_000_000
# Pareto efficient or rationalizable cells that JSON writes out as strategies. Past it, the rest
# are only in `cells` or `surviving`.
MOST_WRITTEN_CELLS = 2_000
# Probabilities in those strategies. Past it, the rest of the cells are only in `cells`.
MOST_WRITTEN_PROBABILITIES = 500_000
# Cells of a table, for maximin strategies, and for the minmax values of two players.
MOST_MAXIMIN_CELLS = 5_000_000
# Cells of a table, for the minmax values of three or more players.
MOST_PUNISHMENT_CELLS = 600_000
# Payoffs read to bound what independent opponents can do, for one minmax value or one action's
# rationalizability with three or more players. Past it, the value is only bounded, or the action is
# undecided.
MOST_BOUNDING_ENTRIES = 150_000
# Cells of a table, for a Stackelberg equilibrium. It can take a linear program for each of the
# follower's actions.
MOST_COMMITMENT_CELLS = 250_000
# Cells of a table, for correlated equilibria.
MOST_MEDIATED_CELLS = 250_000
# Cells times ways to disobey the mediator, for correlated equilibria. That allows 40x40 once
# dominated actions are gone, or 135x135 for coarse ones. An exact answer can spread over most
# cells, with a fraction of thousands of digits in each.
MOST_PROGRAM_ENTRIES = 5_000_000
