"""The character of any agent, and its cooperation beside people's."""

from ludens.playing.battery.report import Battery
from ludens.playing.battery.running import battery

__all__ = ["Battery", "battery"]
