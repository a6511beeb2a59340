"""The equilibrium payoffs of two players who repeat a table for ever, with a public coin.

The iteration of Abreu and Sannikov closes in on the set from outside, with rounding. Where it
stops, each corner has a recipe, and the recipes together are a plan. The plan's check by one-shot
deviations, in fractions, proves the set from inside.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import localcontext
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.repeated import shrinking_kernel as kernels
from ludens.equilibria.repeated.plans import Plan
from ludens.equilibria.repeated.recipes import (
    Recipe,
    Recipes,
    decimal,
    decimals,
    in_fractions,
    scaled_decimals,
)
from ludens.equilibria.repeated.stage import Stage
from ludens.numerics.polytopes import Point
from ludens.runtime.budget import current_budget

_FLOAT_DIGITS, _SPARE_DIGITS, _REFINED_DIGITS = 15, 20, 55
_STEPS_PER_SLICE = 30_000
# The iteration crawls near a discount factor at which two of its fixed points meet.
_EXTRA_ROUNDS = 20_000
# Floats do not suit payoffs that mostly lie within this share of their range, nor so low a factor.
_TOO_SMALL = Fraction(1, 1_000)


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


def payoff_set(stage: Stage, discount: Fraction) -> PayoffSet:
    """The average payoffs of the subgame-perfect equilibria in pure actions."""
    if _suits_floats(stage, discount):
        iteration = _Iteration(stage, discount, _FLOAT_DIGITS)
        if (found := _confirmed(iteration)).plan or not iteration.is_still:
            return found
    # Floats cannot tell a discount at which the set jumps from one that is just below it.
    digits = _SPARE_DIGITS + _length(max(stage.spans) * discount.denominator)
    return _confirmed(_Iteration(stage, discount, digits))


def outer_corners(stage: Stage, discount: Fraction) -> Sequence[Point]:
    """The corners by iteration alone, for a search that confirms its answer afterwards."""
    if not _suits_floats(stage, discount):
        return payoff_set(stage, discount).corners
    return list(map(stage.unscale, _Iteration(stage, discount, _FLOAT_DIGITS).corners))


def _suits_floats(stage: Stage, discount: Fraction) -> bool:
    for payoffs in stage.earned.T:
        gaps = np.sort(np.diff(np.unique(payoffs))).tolist()
        if gaps and gaps[(len(gaps) - 1) // 2] * len(gaps) < _TOO_SMALL * sum(gaps):
            return False
    return discount >= _TOO_SMALL


def _length(number: int) -> int:
    return math.ceil(math.log10(number))


class _Iteration:
    """The polygon at which the iteration stops, in numbers of so many digits.

    Attributes:
        is_still: Whether it stopped because the polygon no longer moved.
        blur: Corners that are closer than this would have met, had the iteration gone on.
    """

    def __init__(self, stage: Stage, discount: Fraction, digits: int) -> None:
        self.stage, self.discount, self.digits = stage, discount, digits
        self.in_floats, self.is_still = digits == _FLOAT_DIGITS, False
        with localcontext(prec=digits + 2):
            factor: Any = float(discount) if self.in_floats else decimal(discount)
            payoffs, gains = stage.scaled if self.in_floats else scaled_decimals(stage, ...)
            self._cells = payoffs, gains * (1 - factor) / factor, factor
            self._points = np.zeros((4 * len(payoffs), 2), payoffs.dtype)
            self._recipes = np.zeros((4 * len(payoffs), 4), np.int64)
            self._noise = type(factor)(10) ** -digits
            self.blur = 10_000 * self._noise / (1 - factor)
            self.corners = self._tidied(self._shrunk(threat=(payoffs + gains).min(axis=0)))

    def _form(self, kernel: Any, steps: float) -> Any:
        return kernel.often(steps) if self.in_floats else kernel.plain

    def _shrunk(self, threat: NDArray[Any]) -> NDArray[Any]:
        payoffs, corners = self._cells[0], self._points.copy()
        steps = 150 * len(payoffs)
        count = self._form(kernels.hull, steps / 5)(payoffs, len(payoffs), self._noise, corners)
        rounds = max(4, _STEPS_PER_SLICE // steps)
        shrink = self._form(kernels.shrink, steps * rounds)
        most = self.digits * (100 + 10 / (1 - self.discount)) + _EXTRA_ROUNDS * self.in_floats
        for _ in range(math.ceil(most / rounds)):
            current_budget().check()
            count, self.is_still = shrink(
                *self._cells,
                corners,
                count,
                threat,
                self._points,
                self._recipes,
                self._noise,
                rounds,
            )
            if self.is_still:
                break
        return corners[:count]

    def _tidied(self, corners: NDArray[Any]) -> NDArray[Any]:
        """The corners that stand out from the edge between their neighbours, the least first."""
        for k in reversed(range(len(corners))):
            after, (x, y) = (k + 1) % len(corners), corners[k]
            if after != k and kernels.is_on_edge.plain(x, y, corners, k - 1, after, self.blur):
                corners = np.delete(corners, k, axis=0)
        if not len(corners):
            return corners
        # Rounding must not decide which end of an upright edge is the least.
        leftmost = np.flatnonzero(corners[:, 0] <= corners[:, 0].min() + self.blur)
        return np.roll(corners, -leftmost[corners[leftmost, 1].argmin()], axis=0)

    def recipes(self) -> Recipes | None:
        """For each corner the simplest recipe that gives it, or None if one has no recipe."""
        corners, chosen = self.corners, []
        generate = self._form(kernels.generate, 15 * len(self._points))
        threat, room = corners.min(axis=0), (self._points, self._recipes)
        found = generate(*self._cells, corners, len(corners), threat, self.blur, *room)
        for corner in corners:
            is_near = np.abs(self._points[:found] - corner).sum(axis=1) <= 10 * self.blur
            if not (options := [Recipe(*own) for own in self._recipes[:found][is_near].tolist()]):
                return None
            chosen.append(min(options, key=_complexity))
        return Recipes(self.stage, self.discount, chosen, corners.argmin(axis=0).tolist())


def _complexity(recipe: Recipe) -> tuple[bool, bool]:
    return recipe.indifferent != kernels.NOBODY, recipe.start != recipe.end


def _confirmed(iteration: _Iteration) -> PayoffSet:
    """The corners that the recipes give, if they pass as a plan, or else the iteration's own."""
    stage, corners = iteration.stage, iteration.corners
    unit = Fraction(max(stage.spans), stage.game.denominator)
    error = float(Fraction(iteration.blur) * unit)
    if not len(corners):
        return PayoffSet([], Plan(stage.game, iteration.discount, True, []), error)
    unconfirmed = PayoffSet(list(map(stage.unscale, corners)), None, error)
    digits = 2 * iteration.digits + _REFINED_DIGITS + 10 * _length(max(stage.spans))
    with localcontext(prec=digits + _SPARE_DIGITS):
        recipes = iteration.recipes()
        if not recipes or (solved := recipes.solved(corners, digits)) is None:
            return unconfirmed
        distance = np.abs(solved - decimals(corners)).max()
        payoffs, is_rational = in_fractions(stage, solved, digits)
    plan = recipes.plan(payoffs)
    allowed = 0 if is_rational else unit / 10 ** (digits // 2 - 12)
    if plan.regret > allowed or distance > 10_000 * iteration.blur:
        return unconfirmed
    return PayoffSet(plan.values, plan, max(error, float(2 * Fraction(distance) * unit)))
