"""Heads-up Texas hold'em from the flop, the turn or the river."""

from ludens.games.holdem.spot import Spot

__all__ = ["Spot"]
