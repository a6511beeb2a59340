"""An equilibrium in the forms that the refinements ask about, each worked out once."""

from functools import cached_property

import numpy as np

from ludens.equilibria.records import Equilibrium
from ludens.equilibria.reduction import Reduction, undominated
from ludens.equilibria.refinements.regularity import CLEAR, is_regular
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.profiles import Assessor, Strategy, support


class Reader:
    """Reads the equilibria of one game, which often share their strategy objects."""

    def __init__(
        self, game: NormalForm, assessor: Assessor | None = None, part: Reduction | None = None
    ) -> None:
        self.game = game
        self.assessor = assessor or Assessor(game)
        self.undominated = part or undominated(game)

    @cached_property
    def core(self) -> Reduction:
        """The actions that not even a mixture dominates."""
        return self.undominated.without_mixed_dominance()

    def supports(self, equilibrium: Equilibrium) -> list[list[int]]:
        """The actions that each player plays."""
        if equilibrium.exact:
            return [self.assessor.weights(strategy).actions for strategy in equilibrium.strategies]
        return [played_actions(strategy) for strategy in equilibrium.strategies]


def played_actions(strategy: Strategy) -> list[int]:
    """The support, less the specks of probability that rounding leaves in a strategy of floats."""
    return [
        a for a in support(strategy) if not (isinstance(strategy[a], float) and strategy[a] < CLEAR)
    ]


class Play:
    """One equilibrium of the reader's game."""

    def __init__(self, reader: Reader, equilibrium: Equilibrium) -> None:
        self.game = reader.game
        self.equilibrium = equilibrium
        self.supports = reader.supports(equilibrium)
        # An approximate equilibrium has regret, whether it is written in floats or in fractions.
        self.exact = equilibrium.exact and not equilibrium.regret
        self._reader, self._assessor = reader, reader.assessor

    @cached_property
    def floats(self) -> list[Floats]:
        """Each player's probabilities."""
        tables = [np.zeros(size) for size in self.game.shape]
        for own, played, strategy in zip(
            tables, self.supports, self.equilibrium.strategies, strict=True
        ):
            own[played] = [float(strategy[action]) for action in played]
        return tables

    @cached_property
    def strict_cell(self) -> tuple[int, ...] | None:
        """The cell that is played, if it is pure and every deviation from it loses."""
        if any(len(played) > 1 for played in self.supports):
            return None
        cell = tuple(played[0] for played in self.supports)
        for player, own in enumerate(self.game.comparable):
            line = own[*cell[:player], :, *cell[player + 1 :]]
            if np.count_nonzero(line >= own[cell]) > 1:
                return None
        return cell

    @cached_property
    def is_regular(self) -> bool:
        """Whether this is proved to be, or to lie right beside, a regular equilibrium."""
        if is_regular(self.game, self.floats, self.supports):
            return True
        # Dominated actions are strictly worse anyway, and their payoffs may hide the margins.
        core = self._reader.core
        floats = [own[list(kept)] for own, kept in zip(self.floats, core.kept, strict=True)]
        supports = [np.flatnonzero(own).tolist() for own in floats]
        return core.game is not self.game and is_regular(core.game, floats, supports)

    def best_replies(self, player: int) -> list[int]:
        """The player's best replies in an exact equilibrium."""
        weights = [self._assessor.weights(strategy) for strategy in self.equilibrium.strategies]
        return self._assessor.best_replies(weights, player)[0]
