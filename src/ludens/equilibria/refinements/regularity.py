"""Strict and regular equilibria (Harsanyi 1973), which the other refinements ask about first.

An equilibrium is regular when every unplayed action is strictly worse and the equations that make
the played ones equally good have an invertible Jacobian. It then moves smoothly with the payoffs,
so it survives trembles. Kantorovich's theorem turns a small Newton step into a proof that such an
equilibrium exists nearby, which is how one with irrational probabilities earns its tags.
"""

from functools import cached_property

import numpy as np

from ludens.equilibria.records import Equilibrium
from ludens.equilibria.reduction import Reduction, undominated
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.profiles import Assessor, Strategy, contract, support

# Normalised payoffs are right to 1e-14, so a quantity of this size in floats is not zero in fact.
CLEAR = 1e-9
_RESIDUAL_ERROR = 1e-13
_FARTHEST = 1e-4
_NEWTON_STEPS = 4


def is_regular(game: NormalForm, mixtures: list[Floats], supports: list[list[int]]) -> bool:
    """Whether a regular equilibrium with these supports is proved to lie within 1e-4."""
    from ludens.equilibria.many_players.mixtures import Expectation

    within = Expectation(game.normalized).within(supports)
    first = within.starts[within.owner]
    point = start = np.concatenate(
        [x[played] for x, played in zip(mixtures, supports, strict=True)]
    )
    # Bounds how fast the Jacobian changes in the maximum norm. For two players it is constant.
    curvature = 0 if len(supports) <= 2 else 2 * len(point) ** 2
    for _ in range(_NEWTON_STEPS):
        # For each player, how far the sum is from 1 and each later action's payoff from the first.
        values, slopes = within.linearized(point)
        residual, jacobian = values - values[first], slopes - slopes[first]
        residual[within.starts] = np.add.reduceat(point, within.starts) - 1
        jacobian[first, np.arange(len(point))] = 1
        try:
            inverse = np.linalg.inv(jacobian)
        except np.linalg.LinAlgError:
            return False
        norm = np.abs(inverse).sum(axis=1).max()
        if not norm * CLEAR < 1:
            return False
        step = inverse @ residual
        radius = 2 * (np.abs(step).max() + norm * _RESIDUAL_ERROR)
        if np.abs(point - start).max() + radius > _FARTHEST:
            return False
        if norm * curvature * radius < 0.5 and point.min() > radius:
            parts = np.split(point, within.starts[1:])
            if _least_loss(game, parts, supports) > 2 * len(point) * radius + CLEAR:
                return True
        point = point - step
    return False


def _least_loss(game: NormalForm, parts: list[Floats], supports: list[list[int]]) -> float:
    """The least that any player loses by switching to an unplayed action."""
    mixtures = [np.zeros(size) for size in game.shape]
    for mixture, part, played in zip(mixtures, parts, supports, strict=True):
        mixture[played] = part
    least = np.inf
    for player, played in enumerate(supports):
        values = contract(game.normalized[player], mixtures, player)
        least = min(least, values[played[0]] - np.delete(values, played).max(initial=-np.inf))
    return least


class Reader:
    """Reads the equilibria of one game, which often share their strategy objects."""

    def __init__(
        self, game: NormalForm, assessor: Assessor | None = None, part: Reduction | None = None
    ) -> None:
        self.game = game
        self.assessor = assessor or Assessor(game)
        self.undominated = part or undominated(game)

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
    """One equilibrium of the reader's game.

    Attributes:
        strict_cell: The cell that is played, if it is pure and every deviation from it loses.
    """

    def __init__(self, reader: Reader, equilibrium: Equilibrium) -> None:
        self.game = reader.game
        self.equilibrium = equilibrium
        self.supports = reader.supports(equilibrium)
        # An approximate equilibrium has regret, whether it is written in floats or in fractions.
        self.exact = equilibrium.exact and not equilibrium.regret
        self._reader, self._assessor = reader, reader.assessor
        self.strict_cell = self._strict_cell()

    @cached_property
    def floats(self) -> list[Floats]:
        """Each player's probabilities."""
        tables = [np.zeros(size) for size in self.game.shape]
        for own, played, strategy in zip(
            tables, self.supports, self.equilibrium.strategies, strict=True
        ):
            own[played] = [float(strategy[action]) for action in played]
        return tables

    def _strict_cell(self) -> tuple[int, ...] | None:
        if sum(map(len, self.supports)) > len(self.supports):
            return None
        cell = tuple([played[0] for played in self.supports])
        if self.exact:
            return cell if all(len(self.best_replies(p)) == 1 for p in range(len(cell))) else None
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
        core = self._reader.undominated.core
        floats = [own[list(kept)] for own, kept in zip(self.floats, core.kept, strict=True)]
        supports = [np.flatnonzero(own).tolist() for own in floats]
        return core.game is not self.game and is_regular(core.game, floats, supports)

    def best_replies(self, player: int) -> list[int]:
        """The player's best replies in an exact equilibrium."""
        weights = list(map(self._assessor.weights, self.equilibrium.strategies))
        return self._assessor.best_replies(weights, player)[0]
