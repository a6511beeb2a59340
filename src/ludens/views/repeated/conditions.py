"""The terms of a repeated game, as a reader needs them."""

from ludens.repeated.conditions import Conditions
from ludens.results import Block, Text
from ludens.strategies.seat import cooperation_note


def naming(conditions: Conditions) -> list[Block]:
    """A paragraph on which action is C, unless that goes without saying."""
    return [Text(note)] if (note := cooperation_note(conditions.game)) else []
