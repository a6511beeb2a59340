"""Solving and learning stochastic games."""

from ludens.learning.stochastic.methods import load_stochastic, stochastic

__all__ = ["load_stochastic", "stochastic"]
