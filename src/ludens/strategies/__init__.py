"""Strategies for repeated play: the protocol, and machines that hold one as data."""

from ludens.games.environments import Feedback, Monitoring, Observation
from ludens.strategies.agents import Agent, Role
from ludens.strategies.base import Strategy
from ludens.strategies.machine import Machine
from ludens.strategies.seat import Seat
from ludens.strategies.tables import memory_one, memory_table, state_machine

__all__ = [
    "Agent",
    "Feedback",
    "Machine",
    "Monitoring",
    "Observation",
    "Role",
    "Seat",
    "Strategy",
    "memory_one",
    "memory_table",
    "state_machine",
]
