"""Strategies that learn from the payoffs of past rounds."""

from ludens.strategies.learners.base import Feedback, Learner, Memory, View

__all__ = ["Feedback", "Learner", "Memory", "View"]
