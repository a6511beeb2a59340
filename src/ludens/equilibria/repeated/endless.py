"""A table that is played for ever: at a discount factor, or by players as patient as you like."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from ludens.equilibria.repeated.discounted import payoff_set
from ludens.equilibria.repeated.patience import (
    LeastDiscount,
    Outcome,
    equilibrium_with,
    least_discount,
)
from ludens.equilibria.repeated.plans import RepeatedEquilibrium, surely
from ludens.equilibria.repeated.stage import Stage
from ludens.games.numbers import Number
from ludens.games.profiles import Position
from ludens.numerics.polytopes import Point, corners_above
from ludens.results import Solution
from ludens.runtime.errors import InputError
from ludens.runtime.limits.supergames import MAX_MIXED_CELLS, MAX_MIXED_GROUP_CELLS

if TYPE_CHECKING:
    from ludens.equilibria.repeated.punishments import Punishment


@dataclass(frozen=True, kw_only=True)
class Endless:
    """What every answer about an endless game has. Payoffs are averages per round.

    Attributes:
        payoff_set: The corners of a convex set; for two players, anticlockwise from the least.
        minmax: How low the others' pure actions can hold each player.
        least_discount: The least discount factor for the outcome that was asked about. Where the
            minmax values do not settle it, it comes from a numerical search up to 0.999, as a short
            fraction if one fits and otherwise rounded up to six places.
        patience: The bounds on that factor, with a plan (`outcome` in JSON). With three or more
            players, one bound is from the minmax values and the other from Nash reversion.
        hides_plans: Whether the table's actions are plans, which real play shows only in part.
    """

    stage: Stage = field(repr=False)
    payoff_set: Sequence[Point]
    patience: LeastDiscount | None
    hides_plans: bool = False

    @property
    def minmax(self) -> Point:
        """How low the others' pure actions can hold each player."""
        return self.stage.minmax

    @property
    def stage_equilibria(self) -> list[Position]:
        """The pure Nash equilibria of one round."""
        return list(map(self.stage.position, self.stage.equilibria))

    @property
    def least_discount(self) -> Number | None:
        """The least discount factor for the outcome that was asked about, if one is known."""
        return self.patience.value if self.patience else None


@dataclass(frozen=True, kw_only=True)
class DiscountedRepetition(Endless):
    """The payoffs of subgame-perfect equilibria in pure actions with a public coin.

    Attributes:
        exact: Whether the corners are fractions, each proved to be an equilibrium's payoffs.
        error: How far from the corners the iteration may have stopped.
        sustained: An equilibrium with the outcome that was asked about, if there is one.
        worst_payoffs: Each player's least equilibrium payoff.
        punishments: For each player, the worst equilibrium found without a public coin. Each has
            the two players' `machines`, and says whether it `is_harshest`.

    Example:
        >>> import ludens
        >>> dilemma = ludens.NormalForm([[[9, 1], [10, 3]], [[9, 10], [1, 3]]])
        >>> for discount in 0.9, 0.2, 0.1:
        ...     print(ludens.solve(dilemma, repeat="inf", discount=discount).summary())
        The average ... the polygon with corners (3, 3), (9.75, 3), (9, 9) and (3, 9.75).
        The average ... the segment from (3, 3) to (9, 9).
        The average ... the single point (3, 3).
        >>> print(ludens.solve(dilemma, repeat="inf", payoff="3,9.75").least_discount)
        1/4
    """

    discount: Fraction
    exact: bool
    error: float
    sustained: RepeatedEquilibrium | None

    @property
    def worst_payoffs(self) -> Point:
        """Each player's least equilibrium payoff."""
        return tuple(map(min, zip(*self.payoff_set, strict=True)))

    @cached_property
    def punishments(self) -> "tuple[Punishment, ...]":
        """For each player, the worst equilibrium without a coin that a short search finds."""
        from ludens.equilibria.repeated.punishments import harshest_punishments

        if not self.payoff_set:
            return ()
        return harshest_punishments(self.stage, self.discount, self.worst_payoffs)


@dataclass(frozen=True, kw_only=True)
class FolkTheorem(Endless):
    """The feasible payoffs that give each player at least their minmax value in pure actions.

    Attributes:
        mixed_minmax: How low the others can hold each player by mixing, unless the game is large.
        mixed_payoff_set: The set for those values, if they are exact.
    """

    mixed_minmax: Point | None
    mixed_payoff_set: Sequence[Point] | None

    @property
    def has_room(self) -> bool:
        """Whether some feasible payoffs give everyone more than their minmax value."""
        columns = zip(*self.payoff_set, strict=True)
        return bool(self.payoff_set) and all(
            max(own) > self.minmax[p] for p, own in enumerate(columns)
        )

    @property
    def has_like_interests(self) -> bool:
        """Whether two of three or more players rank all lotteries alike, as the theorem forbids."""
        preferences = {tuple(own.ravel().tolist()) for own in self.stage.game.canonical}
        return len(preferences) < len(self.minmax) > 2


def discounted(
    stage: Stage, discount: Fraction, outcome: Outcome | None
) -> Solution[DiscountedRepetition]:
    """The polygon of equilibrium payoffs, with an equilibrium for each corner."""
    if len(stage.players) != 2:
        raise InputError(
            "The set of equilibrium payoffs at a discount factor is found for two players, and "
            f"this game has {len(stage.players)}. Leave out --discount for the folk theorem's set, "
            "with --outcome for the discount factor that a cell needs, or judge strategies with "
            "`ludens sustain`."
        )
    found = payoff_set(stage, discount)
    plan, corners = found.plan, found.corners
    details = DiscountedRepetition(
        stage=stage,
        payoff_set=corners if found.exact else [tuple(map(float, own)) for own in corners],
        patience=least_discount(stage, outcome) if outcome else None,
        discount=discount,
        exact=found.exact,
        error=found.error,
        sustained=equilibrium_with(stage, outcome, found) if outcome else None,
    )
    gap = "The corners could not be confirmed as equilibria. They only enclose the true set."
    return Solution(
        game=stage.game,
        concept="subgame-perfect",
        equilibria=tuple(plan.equilibrium(surely(k)) for k in range(len(corners))) if plan else (),
        complete=plan is not None,
        method="abreu-sannikov",
        gap="" if plan else gap,
        details=details,
    )


def folk_theorem(stage: Stage, outcome: Outcome | None) -> Solution[FolkTheorem]:
    """The set that equilibrium payoffs approach as the discount factor nears 1."""
    corners = corners_above(stage.points, stage.minmax)
    mixed, mixed_corners = _mixed_minmax(stage), None
    if mixed and not any(isinstance(own, float) for own in mixed):
        mixed_corners = corners if mixed == stage.minmax else corners_above(stage.points, mixed)
    patience = least_discount(stage, outcome) if outcome else None
    return Solution(
        game=stage.game,
        concept="subgame-perfect",
        equilibria=(patience.equilibrium,) if patience and patience.equilibrium else (),
        complete=not corners,
        method="folk-theorem",
        gap="Without a discount factor, payoffs are listed and equilibria are not." * bool(corners),
        details=FolkTheorem(
            stage=stage,
            payoff_set=corners,
            patience=patience,
            mixed_minmax=mixed,
            mixed_payoff_set=mixed_corners,
        ),
    )


def _mixed_minmax(stage: Stage) -> Point | None:
    from ludens.equilibria.concepts.security import minmax
    from ludens.equilibria.linear.matrix_games import own_rows

    tables = map(own_rows, stage.game.numerators, stage.players)
    if [own.min(axis=1).max() for own in tables] == stage.best.min(axis=0).tolist():
        return stage.minmax  # One action makes sure of that much, however the others mix.
    if len(stage.earned) > (MAX_MIXED_CELLS if len(stage.players) == 2 else MAX_MIXED_GROUP_CELLS):
        return None
    found = minmax(stage.game).details
    return found.values if found.exact else tuple(map(float, found.values))
