"""Strategies for repeated play: the protocol, and machines that hold one as data."""

from ludens.games.environments import Feedback, Monitoring, Observation
from ludens.strategies.agents import Agent, Role
from ludens.strategies.notation import memory_one, memory_table, state_machine
from ludens.strategies.seat import Seat
from ludens.strategies.strategy import Machine, Strategy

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
