"""Societies in play: one generation, or many under selection."""

from ludens.evolution.societies.simulation import society

__all__ = ["society"]
