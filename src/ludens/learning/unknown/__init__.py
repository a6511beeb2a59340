"""Repeated play of a game that the players do not know, and equilibria among ways to learn it."""

from ludens.learning.unknown.deviating import deviate
from ludens.learning.unknown.deviations import DeviationTest
from ludens.learning.unknown.outcome import UnknownPlay
from ludens.learning.unknown.playing import play_unknown
from ludens.planners.catalogue import POLICIES, POLICY_STRATEGIES

__all__ = [
    "POLICIES",
    "POLICY_STRATEGIES",
    "DeviationTest",
    "UnknownPlay",
    "deviate",
    "play_unknown",
]
