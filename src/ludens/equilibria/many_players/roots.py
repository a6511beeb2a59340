"""Exact proofs about a system's solutions.

A regular root is refined in whole numbers to hundreds of bits. That is enough to recognise a
rational root, which is then checked exactly, and to settle the signs at an irrational one. Where
the equations are singular, exact linear programs over the cells' chances can often still settle the
matter.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.linear.domination import weakly_dominating
from ludens.equilibria.linear.program import Program
from ludens.equilibria.linear.solver import maximize
from ludens.equilibria.many_players.mixtures import blocks
from ludens.equilibria.many_players.supports import System, incidence
from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import current_budget

_MAX_BITS = 4096
_INVERSE_BITS = 60


@dataclass(frozen=True)
class Root:
    """The only root of a system's equations whose probabilities are within `radius` of `point`'s.

    Attributes:
        point: Fractions if the root is known exactly, and floats otherwise.
        valid: Whether it is an equilibrium with the system's supports; None if that is too close
            to call.
    """

    point: NDArray[Any]
    radius: float
    valid: bool | None


def isolate(system: System, guess: Floats) -> Root | None:
    """The root near `guess`, or None if it cannot be proved to exist and stand alone.

    The test is Krawczyk's: for Y near the inverse Jacobian, x - Y F(x) contracts a box by half and
    moves its centre by little, so it has exactly one fixed point there.
    """
    size, parts = system.dimension, blocks(system.shape)
    bits = min(128 + 2 * size * (int(system.scales.max()).bit_length() + 4), _MAX_BITS)
    one = 1 << bits
    rows = system.rows.astype(object)
    divisors = system.scales.astype(object) << bits * (len(parts) - 1)
    # Each unknown moves probability from a player's first action to another.
    moves = np.zeros((size, len(guess)), dtype=object)
    for move, (first, other) in enumerate(
        (part.start, other) for part in parts for other in range(part.start + 1, part.stop)
    ):
        moves[move, first], moves[move, other] = -1, 1

    def values(point: Integers) -> Integers:
        current_budget().check()
        return rows @ _chances(point, parts) // divisors

    point = np.array([int(Fraction(chance) * one) for chance in guess], dtype=object)
    for part in parts:
        point[part.start] += one - point[part].sum()
    start, here = point, values(point)
    # The rows are linear along each move, so a difference is the derivative.
    slopes = [(values(point + one * move) - here)[:size] / one for move in moves]
    jacobian = np.array(slopes, dtype=np.float64).T
    inverse = np.linalg.pinv(jacobian)
    norm = np.abs(inverse).sum(axis=1).max()
    if not norm < 1e10 or np.abs(inverse @ jacobian - np.eye(size)).sum(axis=1).max() > 0.1:
        return None
    # Second derivatives are at most 4 on the simplices, and under 5 this close to them.
    radius = min(0.3 / (5 * size**2 * norm), 0.01 / size)

    whole = np.array([[int(y * 2.0**_INVERSE_BITS) for y in row] for row in inverse], dtype=object)
    for _ in range(bits // 8):
        if np.abs(here[:size]).max() <= 8 * size:
            break
        point = point - (whole @ here[:size] >> _INVERSE_BITS) @ moves
        if np.abs(point - start).max() > Fraction(radius / 4) * one:
            return None
        here = values(point)
    # In units of the last bit, this bounds the distance to the root and the error of every row.
    doubt = 6 * size * (int(norm) + 1) * (np.abs(here[:size]).max() + 1)
    if doubt > Fraction(radius / 8) * one:
        return None

    limit = 1 << bits // 2 - 24
    fractions = np.array([Fraction(top, one).limit_denominator(limit) for top in point])
    if all(fractions[part].sum() == 1 for part in parts):
        common = lcm(*(fraction.denominator for fraction in fractions))
        exact = rows @ _chances(np.array([int(f * common) for f in fractions], dtype=object), parts)
        if not exact[:size].any():
            return Root(fractions, radius / 2, bool(fractions.min() > 0 and exact.min() >= 0))
    # A row of zeros is a tie that holds exactly.
    margin = min([*point, *here[size:][system.rows[size:].any(axis=1)]])
    valid = None if abs(margin) <= doubt else margin > 0
    return Root((point / one).astype(np.float64), radius / 2, valid)


def refuted(system: System) -> bool:
    """Whether linear programming proves that no solution gives every cell a positive chance."""
    return bool(weakly_dominating(-_linear_conditions(system)))


def stands_alone(system: System, point: NDArray[Any]) -> bool:
    """Whether linear programming proves that no solution exceeds this exact one anywhere."""
    losses = -_linear_conditions(system)
    excesses = (
        uses.astype(object) * chance.denominator - chance.numerator
        for uses, chance in zip(incidence(system.shape), point, strict=True)
    )
    return all(maximize(Program.over_mixtures(losses, excess)).value <= 0 for excess in excesses)


def _linear_conditions(system: System) -> Integers:
    """Rows whose product with the cells' chances is not negative at any solution.

    A condition that ignores a player still holds when multiplied by one of their probabilities.
    With at most two players mixing, these rows describe the solutions exactly.
    """
    tables = system.rows.reshape(-1, *system.shape)
    uses, parts = incidence(system.shape), blocks(system.shape)
    conditions = []
    for table in (*tables, *-tables[: system.dimension]):
        ignored = [p for axis, p in enumerate(parts) if (table == table.take([0], axis)).all()]
        conditions += [table.ravel() * uses[part] for part in ignored] or [table.reshape(1, -1)]
    return np.concatenate(conditions)


def _chances(point: Integers, parts: list[slice]) -> Integers:
    return reduce(np.multiply.outer, [point[part] for part in parts]).ravel()
