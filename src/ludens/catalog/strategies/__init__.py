"""Strategies for repeated play from the literature, each with its source."""

from ludens.catalog.strategies.entries import Strategies
from ludens.catalog.strategies.inference import ENTRIES, OTHERS

# The strategy that infers its opponent takes the others as its candidates.
STRATEGIES = Strategies([*OTHERS, *ENTRIES])

__all__ = ["STRATEGIES"]
