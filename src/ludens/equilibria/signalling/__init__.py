"""Signalling games."""

from ludens.equilibria.signalling.enumeration import signalling_equilibria
from ludens.equilibria.signalling.shape import is_signalling
from ludens.equilibria.signalling.solution import Signalling

__all__ = ["Signalling", "is_signalling", "signalling_equilibria"]
