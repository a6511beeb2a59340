"""Exact corners of a set of equilibrium payoffs, from the way in which each is made.

A corner's recipe is a cell to play now and a future that is made of other corners. So the corners
solve equations. These are not linear where a future lies on an edge whose ends move too, and the
corners can then be irrational. They are solved to many digits, from which fractions are guessed.
Decimals here have each player's payoffs scaled to [0, 1], and the current context's precision.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.repeated.plans import Phase, Plan, surely
from ludens.equilibria.repeated.shrinking_kernel import BOTH, NOBODY
from ludens.equilibria.repeated.stage import Stage
from ludens.numerics.polytopes import Lottery, Point, lottery

# A fraction is believed if it agrees with so many more digits than it has.
_DIGITS_TO_BELIEVE = 16


class Recipe(NamedTuple):
    """A cell, who is just indifferent to deviating, and the edge on which the future lies."""

    cell: int
    indifferent: int
    start: int
    end: int


@dataclass(frozen=True)
class Recipes:
    """A recipe for each corner, and for each player the corner that is the threat."""

    stage: Stage
    discount: Fraction
    recipes: Sequence[Recipe]
    worst: Sequence[int]

    def solved(self, guess: NDArray[Any], digits: int) -> NDArray[Any] | None:
        """The corners as Decimals, by Newton's method with its first slopes, if that converges."""
        payoffs, gains = scaled_decimals(self.stage, [recipe.cell for recipe in self.recipes])
        discount, corners = decimal(self.discount), decimals(guess)
        premiums = gains * (1 - discount) / discount
        try:
            inverse = self._inverse(*(own.astype(float) for own in (corners, payoffs, premiums)))
            for _ in range(digits // 2):
                residual = (self._made(corners, payoffs, premiums, discount) - corners).ravel()
                if (size := np.abs(residual).max()) < Decimal(10) ** -(digits + 8):
                    return corners
                step = inverse @ (residual / size).astype(float)
                corners += size * decimals(step).reshape(-1, 2)
        except (ArithmeticError, np.linalg.LinAlgError):
            pass
        return None

    def plan(self, corners: list[Point]) -> Plan:
        """A phase for each of these corners, which are payoffs in fractions."""
        stage, phases = self.stage, []
        for k, recipe in enumerate(self.recipes):
            gains = stage.exactly(stage.gains[recipe.cell])
            threats = tuple(self.worst[p] if gains[p] else None for p in range(2))
            premiums = [gain * (1 - self.discount) / self.discount for gain in gains]
            then = self._future(corners, k, premiums)
            phases.append(Phase(stage.position(recipe.cell), corners[k], then, threats))
        return Plan(stage.game, self.discount, True, phases)

    def _future(self, corners: list[Point], corner: int, premiums: Any) -> Lottery:
        recipe = self.recipes[corner]
        if recipe.indifferent == NOBODY:
            return surely(corner)
        if recipe.indifferent == BOTH:
            return lottery(corners, self._needs(corners, premiums))
        if recipe.start == recipe.end:
            return surely(recipe.start)
        if 0 < (share := self._share(corners, recipe, premiums)) < 1:
            return (recipe.start, 1 - share), (recipe.end, share)
        return surely(recipe.end if share > 0 else recipe.start)

    def _needs(self, corners: Any, premiums: Any) -> tuple[Any, ...]:
        return tuple(corners[self.worst[p]][p] + premiums[p] for p in range(2))

    def _share(self, corners: Any, recipe: Recipe, premiums: Any) -> Any:
        """How far along its edge the future is."""
        _, own, start, end = recipe
        needed = self._needs(corners, premiums)[own]
        return (needed - corners[start][own]) / (corners[end][own] - corners[start][own])

    def _made(self, corners: Any, payoffs: Any, premiums: Any, discount: Any) -> NDArray[Any]:
        """What the recipes make, in any kind of number. The tables have a row for each corner."""
        made = corners.copy()
        for k, recipe in enumerate(self.recipes):
            if recipe.indifferent == NOBODY:
                made[k] = payoffs[k]
                continue
            if recipe.indifferent == BOTH:
                future = np.array(self._needs(corners, premiums[k]))
            elif recipe.start == recipe.end:
                future = corners[recipe.start]
            else:
                share = self._share(corners, recipe, premiums[k])
                future = corners[recipe.start] * (1 - share) + corners[recipe.end] * share
            made[k] = (1 - discount) * payoffs[k] + discount * future
        return made

    @np.errstate(all="raise", under="ignore")
    def _inverse(self, corners: NDArray[Any], payoffs: Any, premiums: Any) -> NDArray[Any]:
        """The inverse of the equations' slopes, which a tiny imaginary step gives in full."""
        identity, step = np.eye(corners.size), 1e-100
        moved = corners[..., None] + step * 1j * identity.reshape(-1, 2, corners.size)
        made = self._made(moved, payoffs[..., None], premiums, float(self.discount))
        return np.linalg.inv(identity - made.imag.reshape(identity.shape) / step)


def in_fractions(stage: Stage, corners: NDArray[Any], digits: int) -> tuple[list[Point], bool]:
    """The payoffs, and whether each is a short fraction that agrees with so many of its digits.

    Any other is rounded to half of them.
    """
    longest, parts, is_rational = 10 ** ((digits - _DIGITS_TO_BELIEVE) // 2), [], True
    for scaled in corners.flat:
        parts.append(guess := Fraction(scaled).limit_denominator(longest))
        if abs(decimal(guess) - scaled) > Decimal(10) ** -digits:
            parts[-1], is_rational = Fraction(round(scaled, digits // 2)), False
    return list(map(stage.unscale, zip(parts[::2], parts[1::2], strict=True))), is_rational


def decimal(number: Fraction) -> Decimal:
    return Decimal(number.numerator) / number.denominator


def decimals(numbers: NDArray[Any]) -> NDArray[Any]:
    return np.array(list(map(Decimal, numbers.ravel().tolist()))).reshape(numbers.shape)


def scaled_decimals(stage: Stage, cells: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """`Stage.scaled` for some cells."""
    lows, spans = np.array(stage.lows, object), np.array(stage.spans, object)
    above = stage.earned[cells].astype(object) - lows
    return decimals(above) / spans, decimals(stage.gains[cells]) / spans
