"""Repeated play of a game that the players do not know, and equilibria among ways to learn it."""

from ludens.learning.unknown.unknown_play import play_unknown
from ludens.planners.catalogue import POLICIES

__all__ = ["POLICIES", "play_unknown"]
