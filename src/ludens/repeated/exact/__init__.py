"""Expected play of two strategies, from the Markov chain on their joint memories."""

from ludens.repeated.exact.frequencies import outcome_frequencies

__all__ = ["outcome_frequencies"]
