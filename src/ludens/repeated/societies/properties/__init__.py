"""Deciding whether a rule is nice, retaliatory, forgiving and loyal."""

from ludens.repeated.societies.properties.verdicts import properties

__all__ = ["properties"]
