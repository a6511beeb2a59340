"""Playing one generation of a society."""

from ludens.repeated.societies.engine.rounds import Encounters, Society, play_generation
from ludens.repeated.societies.engine.terms import Group, Kind, Mistake, Terms

__all__ = ["Encounters", "Group", "Kind", "Mistake", "Society", "Terms", "play_generation"]
