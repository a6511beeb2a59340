"""Fitting models to choices in any game, and the power of an experiment."""

from ludens.runtime.limits import Limit

MAX_FITTED_OUTCOMES = Limit(
    400_000,
    "Pairs of a move and an outcome that follows it, in a game that a model is fitted to. A larger "
    "game is still scored by the shipped model, and levels are fitted in one large group.",
)
MAX_FITTED_MOVES = Limit(1_000, "Moves of all players in a game that a model is fitted to.")
MAX_NAMED_GAMES = Limit(2_000, "Games that the columns of a file of choices name.")
MAX_TREATMENTS = Limit(50, "Treatments that `fit --by` sets side by side.")

MAX_SESSIONS = Limit(500, "Sessions in a simulated experiment.")
MAX_SESSION_CHOICES = Limit(20_000, "Choices in one simulated session.")
