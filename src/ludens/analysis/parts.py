"""What the parts of an analysis share: the actions that matter, and why a part may be missing."""

from dataclasses import dataclass

from ludens.analysis.forms import Form
from ludens.equilibria.forbidden import Allowed, allowed_actions, originals
from ludens.games import NormalForm
from ludens.results import Result, Section

TOO_LARGE = "The game is too large for analyze to include this."
NOT_ASKED = "This was not asked for."


@dataclass(frozen=True, kw_only=True)
class Part(Result):
    """One of the four answers in an analysis.

    Attributes:
        form: What the players choose in it: actions, whole plans, an action for each type, or
            moves. It has the same key in JSON.
    """

    form: Form = Form.ACTIONS

    def summary(self) -> str:
        """The answer in a few sentences."""
        return self._view.summary()

    def card(self) -> Section:
        """The heading, the main picture and the summary, as the page of an analysis opens."""
        return self._view.card()


def ended(reason: str) -> str:
    """Why a part is missing when the work was stopped."""
    return f"Stopped early ({reason}), before this was done."


def essential(game: NormalForm) -> Allowed:
    """The actions without the forbidden ones and without copies, which add nothing to a game."""
    allowed = allowed_actions(game)
    pairs = zip(allowed.actions, originals(allowed.game), strict=True)
    return Allowed(game, [[own[place] for place in sorted(set(firsts))] for own, firsts in pairs])


def is_trivial(game: NormalForm) -> bool:
    """Whether each player has the same payoff in every cell."""
    return all(low == high for low, high in game.bounds)
