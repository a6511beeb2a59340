"""Equilibria of games with private types: Bayes-Nash with a prior, and five concepts without."""

from ludens.equilibria.typed.concepts import TypedDetails, WithOneState, dominant_in, solve_typed
from ludens.equilibria.typed.criteria import TypedEquilibrium

__all__ = ["TypedDetails", "TypedEquilibrium", "WithOneState", "dominant_in", "solve_typed"]
