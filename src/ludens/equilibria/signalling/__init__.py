"""Signalling games and cheap talk."""

from ludens.equilibria.signalling.answer import SignallingSolution
from ludens.equilibria.signalling.records import SignallingEquilibrium
from ludens.equilibria.signalling.shape import is_signalling

__all__ = ["SignallingEquilibrium", "SignallingSolution", "is_signalling"]
