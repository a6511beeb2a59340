"""Predicting first moves."""

from ludens.runtime.limits import Limit

MAX_PREDICTED_CELLS = Limit(1_000_000, "Cells of a table for `predict`.")
MAX_PREDICTED_STEPS = Limit(
    5_000_000, "Ways to play a game times the moves in the longest, for `predict`."
)
MAX_PREDICTED_PLAYS = Limit(
    200_000, "Ways to play a game with real numbers on its coarsest grid, for `predict`."
)
MAX_PREDICTED_ROLES = Limit(30, "Different groups, bidders or trips in a game, for `predict`.")
MAX_PREDICTED_OPTIONS = Limit(20_000, "Actions of all groups and types together, for `predict`.")

MAX_LEVEL = Limit(50, "The k of a level-k model.")
MAX_TREES = Limit(2_000, "Trees in a model of bagged trees.")
MAX_LEAF_CASES = Limit(10**6, "The least number of cases that a tree's leaf is asked to hold.")
MAX_MEMBERS = Limit(100, "Networks that are averaged when the default model is refitted.")

MAX_SCREENED_GAMES = Limit(10**9, "Random games that `design` screens.")
MAX_DESIGNED_GAMES = Limit(500, "Games that `design` keeps.")
MAX_DESIGNED_ACTIONS = Limit(20, "Actions of a player in a designed game.")
MAX_DESIGNED_PAYOFF = Limit(10**9, "The size of a payoff in a designed game.")
MAX_SUBJECTS = Limit(
    10**7,
    "Subjects needed to tell two models apart.",
    instead="`design` says that no practical number does.",
)
