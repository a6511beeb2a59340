"""The equilibrium payoffs of two players who repeat a table for ever, with a public coin.

The iteration of Abreu and Sannikov closes in on the set from outside, in floating point. Where it
stops, each corner has a recipe: a cell, and a future that is made of other corners. The recipes are
equations, which are solved to many digits and then in fractions if the corners are rational.
Together they are a plan, and its check by one-shot deviations proves the set from inside.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.repeated import shrinking_kernel as kernels
from ludens.equilibria.repeated.plans import Phase, Plan, surely
from ludens.equilibria.repeated.shrinking_kernel import BOTH, NOBODY
from ludens.equilibria.repeated.stage import Stage
from ludens.numerics.polytopes import Lottery, Point, lottery
from ludens.runtime.budget import current_budget

_FLOAT_DIGITS, _SPARE_DIGITS = 15, 20
# Corners are solved to so many more digits than the iteration had.
_REFINED_DIGITS = 90
_STEPS_PER_SLICE = 30_000
# Payoffs that mostly lie within this share of their range are too close for floats.
_CROWDED = Fraction(1, 1_000)


@dataclass(frozen=True)
class PayoffSet:
    """A polygon of equilibrium payoffs.

    Attributes:
        corners: Anticlockwise from the least. They are exact if the plan has no regret.
        plan: It has a phase for each corner. It is None if the corners could not be confirmed, and
            then they only enclose the set.
        error: How far the iteration from outside may have been from the corners when it stopped.
    """

    corners: Sequence[Point]
    plan: Plan | None
    error: float

    @property
    def exact(self) -> bool:
        return self.plan is not None and not self.plan.regret

    @property
    def threats(self) -> Point:
        """Each player's least equilibrium payoff."""
        return tuple(map(min, zip(*self.corners, strict=True)))


class _Recipe(NamedTuple):
    cell: int
    indifferent: int
    start: int
    end: int


def payoff_set(stage: Stage, discount: Fraction) -> PayoffSet:
    """The average payoffs of the subgame-perfect equilibria in pure actions."""
    crowding = min(map(_crowding, stage.earned.T))
    # Floats cannot tell a discount at which the set jumps from one that is just below it.
    many = 25 + math.ceil(math.log10(crowding.denominator * discount.denominator))
    for digits in [many] if crowding < _CROWDED else [_FLOAT_DIGITS, many]:
        found = _Iteration(stage, discount, digits).confirmed()
        if found.plan is not None:
            break
    return found


def outer_corners(stage: Stage, discount: Fraction) -> list[Point]:
    """The corners by iteration alone, for a search that confirms its answer afterwards."""
    if min(map(_crowding, stage.earned.T)) < _CROWDED:
        return list(payoff_set(stage, discount).corners)
    return list(map(stage.unscale, _Iteration(stage, discount, _FLOAT_DIGITS).corners))


def _crowding(payoffs: NDArray[Any]) -> Fraction:
    """The share of their range that the payoffs would fill if all gaps were the typical one."""
    gaps = np.diff(np.unique(payoffs))
    if not len(gaps):
        return Fraction(1)
    return Fraction(int(np.sort(gaps)[(len(gaps) - 1) // 2]) * len(gaps), int(gaps.sum()))


class _Iteration:
    """The polygon at which the iteration stops, in numbers of so many digits."""

    def __init__(self, stage: Stage, discount: Fraction, digits: int) -> None:
        self.stage, self.discount, self.digits = stage, discount, digits
        with localcontext(prec=digits + 2):
            if digits == _FLOAT_DIGITS:
                self.factor: Any = float(discount)
                self.payoffs, gains = stage.scaled
            else:
                self.factor = _decimal(discount)
                self.payoffs, gains = _in_decimals(stage, slice(None))
            self.premiums = gains * (1 - self.factor) / self.factor
            self.threat = (self.payoffs + gains).min(axis=0)
            self.noise = type(self.factor)(10) ** -digits
            # Corners that are closer than this would have met, had the iteration gone on.
            self.blur = 10_000 * self.noise / (1 - self.factor)
            self.points = np.zeros((4 * len(gains), 2), gains.dtype)
            self.recipes = np.zeros((4 * len(gains), 4), np.int64)
            self.corners = self._without_blur(self._shrunk())

    def _form(self, kernel: Any, steps: float) -> Any:
        return kernel.often(steps) if self.digits == _FLOAT_DIGITS else kernel.plain

    def _shrunk(self) -> NDArray[Any]:
        corners, steps = self.points.copy(), 150 * len(self.payoffs)
        count = self._form(kernels.hull, steps / 5)(
            self.payoffs, len(self.payoffs), self.noise, corners
        )
        rounds = max(4, _STEPS_PER_SLICE // steps)
        shrink = self._form(kernels.shrink, steps * rounds)
        for _ in range(math.ceil(self.digits * (200 + 10 / (1 - self.discount)) / rounds)):
            current_budget().check()
            count, is_still = shrink(
                self.payoffs,
                self.premiums,
                self.factor,
                corners,
                count,
                self.threat,
                self.points,
                self.recipes,
                self.noise,
                rounds,
            )
            if is_still:
                break
        return corners[:count]

    def _without_blur(self, corners: NDArray[Any]) -> NDArray[Any]:
        """The corners that stand out from the edge between their neighbours."""
        for k in reversed(range(len(corners))):
            after, (x, y) = (k + 1) % len(corners), corners[k]
            if after != k and kernels.is_on_edge.plain(x, y, corners, k - 1, after, self.blur):
                corners = np.delete(corners, k, axis=0)
        return corners

    def confirmed(self) -> PayoffSet:
        stage = self.stage
        error = float(Fraction(self.blur) * max(stage.spans) / stage.game.denominator)
        plan = self._plan() if len(self.corners) else Plan(stage.game, self.discount, True, [])
        return PayoffSet(
            plan.values if plan else list(map(stage.unscale, self.corners)), plan, error
        )

    def _plan(self) -> Plan | None:
        with localcontext(prec=self.digits + 2):
            # Rounding must not decide which end of an upright edge is the least corner.
            x, y = self.corners.T
            first = min(np.flatnonzero(x <= x.min() + self.blur), key=lambda k: y[k])
            self.corners = np.roll(self.corners, -first, axis=0)
            recipes = self._recipes()
        if recipes is None:
            return None
        equations = _Equations(
            self.stage, self.discount, recipes, self.corners.argmin(axis=0).tolist()
        )
        digits = self.digits + _REFINED_DIGITS
        with localcontext(prec=digits + _SPARE_DIGITS):
            refined = equations.solved(self.corners, digits)
            if refined is None or np.abs(refined - _decimals(self.corners)).max() > 10 * self.blur:
                return None
            if (rational := _rational(self.stage, refined, digits)) is not None:
                plan = equations.plan(rational)
                return None if plan.regret else plan
        with localcontext(prec=self.digits + _SPARE_DIGITS):
            plan = equations.plan([self.stage.unscale(own) for own in +refined])
        allowed = Fraction(
            max(self.stage.spans), self.stage.game.denominator * 10 ** (self.digits + 10)
        )
        return plan if plan.regret <= allowed else None

    def _recipes(self) -> list[_Recipe] | None:
        """For each corner the simplest recipe that gives it, or None if one has no recipe."""
        found = self._form(kernels.generate, 50 * len(self.payoffs))(
            self.payoffs,
            self.premiums,
            self.factor,
            self.corners,
            len(self.corners),
            self.corners.min(axis=0),
            self.blur,
            self.points,
            self.recipes,
        )
        recipes = []
        for corner in self.corners:
            distances = np.abs(self.points[:found] - corner).sum(axis=1)
            near = self.recipes[:found][distances <= 10 * self.blur].tolist()
            if not near:
                return None
            options = (_Recipe(*own) for own in near)
            recipes.append(
                min(options, key=lambda own: (own.indifferent != NOBODY, own.start != own.end))
            )
        return recipes


@dataclass(frozen=True)
class _Equations:
    """Each corner is what its recipe makes of the corners.

    Attributes:
        worst: For each player, the corner that is the threat.
    """

    stage: Stage
    discount: Fraction
    recipes: Sequence[_Recipe]
    worst: Sequence[int]

    def _needs(self, corners: Any, premiums: Any) -> tuple[Any, ...]:
        return tuple(corners[self.worst[p]][p] + premiums[p] for p in range(2))

    def _share(self, corners: Any, recipe: _Recipe, premiums: Any) -> Any:
        """How far along its edge the future is."""
        _, own, start, end = recipe
        needed = self._needs(corners, premiums)[own]
        return (needed - corners[start][own]) / (corners[end][own] - corners[start][own])

    def _made(self, corners: Any, payoffs: Any, premiums: Any, discount: Any) -> NDArray[Any]:
        """What the recipes make, in any kind of number. The tables have a row for each corner."""
        made = corners.copy()
        for k, recipe in enumerate(self.recipes):
            if recipe.indifferent == NOBODY:
                future = payoffs[k]
            elif recipe.indifferent == BOTH:
                future = np.array(self._needs(corners, premiums[k]))
            elif recipe.start == recipe.end:
                future = corners[recipe.start]
            else:
                share = self._share(corners, recipe, premiums[k])
                future = corners[recipe.start] * (1 - share) + corners[recipe.end] * share
            made[k] = (1 - discount) * payoffs[k] + discount * future
        return made

    def solved(self, guess: NDArray[Any], digits: int) -> NDArray[Any] | None:
        """The corners as Decimals, by Newton's method with its first slopes, if that converges."""
        payoffs, gains = _in_decimals(self.stage, [recipe.cell for recipe in self.recipes])
        discount, corners = _decimal(self.discount), _decimals(guess)
        premiums = gains * (1 - discount) / discount
        try:
            with np.errstate(all="raise", under="ignore"):
                inverse = self._inverse(
                    *(own.astype(float) for own in (corners, payoffs, premiums))
                )
            for _ in range(digits // 3):
                residual = (self._made(corners, payoffs, premiums, discount) - corners).ravel()
                if (size := np.abs(residual).max()) < Decimal(10) ** -(digits + 8):
                    return corners
                corners += (
                    _decimals(inverse @ (residual / size).astype(float)).reshape(-1, 2) * size
                )
        except (ArithmeticError, np.linalg.LinAlgError):
            pass
        return None

    def _inverse(self, corners: NDArray[Any], payoffs: Any, premiums: Any) -> NDArray[Any]:
        """The inverse of the equations' slopes, which a tiny imaginary step gives in full."""
        identity, step = np.eye(corners.size), 1e-100
        moved = corners[..., None] + step * 1j * identity.reshape(-1, 2, corners.size)
        made = self._made(moved, payoffs[..., None], premiums, float(self.discount))
        return np.linalg.inv(identity - made.imag.reshape(identity.shape) / step)

    def plan(self, corners: list[Point]) -> Plan:
        stage, phases = self.stage, []
        for k, recipe in enumerate(self.recipes):
            gains = stage.exactly(stage.gains[recipe.cell])
            threats = tuple(self.worst[p] if gains[p] else None for p in range(2))
            premiums = [gain * (1 - self.discount) / self.discount for gain in gains]
            then = (
                surely(k)
                if recipe.indifferent == NOBODY
                else self._future(corners, recipe, premiums)
            )
            phases.append(Phase(stage.position(recipe.cell), corners[k], then, threats))
        return Plan(stage.game, self.discount, True, phases)

    def _future(self, corners: list[Point], recipe: _Recipe, premiums: Any) -> Lottery:
        if recipe.indifferent == BOTH:
            return lottery(corners, self._needs(corners, premiums))
        share = 0 if recipe.start == recipe.end else self._share(corners, recipe, premiums)
        if not 0 < share < 1:
            return surely(recipe.end if share > 0 else recipe.start)
        return (recipe.start, 1 - share), (recipe.end, share)


def _rational(stage: Stage, corners: NDArray[Any], digits: int) -> list[Point] | None:
    """The payoffs, if fractions of far fewer digits agree with all these digits."""
    found = []
    for corner in corners:
        point = []
        for scaled, span in zip(corner, stage.spans, strict=True):
            guess = Fraction(scaled * span).limit_denominator(10 ** (digits // 2 - 8))
            if abs(_decimal(guess) - scaled * span) > Decimal(10) ** -(digits - 4) * span:
                return None
            point.append(guess / span)
        found.append(stage.unscale(tuple(point)))
    return found


def _decimal(number: Fraction) -> Decimal:
    return Decimal(number.numerator) / number.denominator


def _decimals(numbers: NDArray[Any]) -> NDArray[Any]:
    return np.array(list(map(Decimal, numbers.ravel().tolist()))).reshape(numbers.shape)


def _in_decimals(stage: Stage, cells: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """`Stage.scaled` for some cells, to the current precision."""
    lows, spans = np.array(stage.lows, object), np.array(stage.spans, object)
    return (_decimals(stage.earned[cells]) - lows) / spans, _decimals(stage.gains[cells]) / spans
