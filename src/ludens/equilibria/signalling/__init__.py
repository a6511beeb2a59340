"""Signalling games."""

from ludens.equilibria.signalling.listing import signalling_equilibria
from ludens.equilibria.signalling.records import Signalling
from ludens.equilibria.signalling.shape import is_signalling

__all__ = ["Signalling", "is_signalling", "signalling_equilibria"]
