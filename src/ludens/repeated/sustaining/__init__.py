"""Whether two machines are an equilibrium, and at which discount factors."""

from ludens.repeated.sustaining.sustainability import Sustainability, sustain

__all__ = ["Sustainability", "sustain"]
