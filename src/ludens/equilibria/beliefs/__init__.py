"""Equilibria of trees that come with beliefs, and the checking of a given profile."""

from ludens.equilibria.beliefs.solving import (
    perfect_bayesian,
    quasi_perfect,
    sequential,
    trembling_hand,
)
from ludens.equilibria.beliefs.verdict import Verdict

__all__ = ["Verdict", "perfect_bayesian", "quasi_perfect", "sequential", "trembling_hand"]
