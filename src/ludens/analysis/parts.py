"""What the sections of an analysis share."""

from collections.abc import Sequence
from dataclasses import replace

from ludens.equilibria.forbidden import Allowed, allowed_actions, originals
from ludens.games import NormalForm
from ludens.results import Block, Result, Text
from ludens.results.values import abridged

TOO_LARGE = "The game is too large for analyze to include this."
_MAX_NAMED = 5


def ended(reason: str) -> str:
    """Why a part is missing when the work was stopped."""
    return f"Stopped early ({reason}), before this was done."


def essential(game: NormalForm) -> Allowed:
    """The actions without the forbidden ones and without copies, which add nothing to a game."""
    allowed = allowed_actions(game)
    pairs = zip(allowed.actions, originals(allowed.game), strict=True)
    return Allowed(game, [[own[place] for place in sorted(set(firsts))] for own, firsts in pairs])


def leaving_out(labels: Sequence[str]) -> list[Text]:
    """A note on the actions that are not `essential`, if there are any."""
    why = "as copies of others, or as dominated with payoffs that dwarf the rest"
    names = abridged(labels, _MAX_NAMED)
    return [Text(f"Actions left out {why}: {names}.", "note")] if labels else []


def is_lead(block: Block) -> bool:
    return isinstance(block, Text) and block.role == "lead"


def details(result: Result) -> list[Block]:
    """A result's description, for a page in which its answer is not the main one."""
    return [
        replace(block, role="body") if isinstance(block, Text) and is_lead(block) else block
        for block in result.describe()
    ]
