"""The terms of a repeated game, as a reader needs them."""

from ludens.games import NormalForm
from ludens.repeated.conditions import Conditions
from ludens.results import Block, Text
from ludens.results.values import listed
from ludens.strategies.seat import (
    cooperation_first,
    cooperative_actions,
    has_misleading_labels,
    serves_both,
)


def naming(conditions: Conditions) -> list[Block]:
    """A paragraph on which action is C, unless that goes without saying."""
    return [Text(note)] if (note := cooperation_note(conditions.game)) else []


def cooperation_note(game: NormalForm) -> str:
    """Sentences that say which action is C, or nothing if it is called C or there is none."""
    game = cooperation_first(game)
    if (labels := cooperative_actions(game)) is None or game.actions == (("C", "D"),) * 2:
        return ""
    roles = listed([f"{own} for {who}" for own, who in zip(labels, game.players, strict=True)])
    note = f"The action that counts as C is {roles if len(set(labels)) > 1 else labels[0]}."
    if game.shape == (2, 2) and not serves_both(game):
        note += " Neither action is better for both players."
    elif has_misleading_labels(game):
        note += " Whatever its label, it is the better one for both, so cooperators play it."
    return note
