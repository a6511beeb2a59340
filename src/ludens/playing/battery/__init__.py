"""The character of any agent, and its cooperation beside people's."""

from ludens.playing.battery.examination import Battery, battery

__all__ = ["Battery", "battery"]
