"""Agents beside people: a person plays in the terminal, and an agent is set beside human play."""

from ludens.playing.battery import Battery, battery
from ludens.playing.play import play
from ludens.playing.sitting import Sitting

__all__ = ["Battery", "Sitting", "battery", "play"]
