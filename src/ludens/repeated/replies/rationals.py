"""Probabilities and payoffs as arrays of FLINT's rationals."""

from fractions import Fraction

import numpy as np

from ludens.games.numbers import Floats, exact
from ludens.games.rationals import rational
from ludens.numerics.mdp import Numbers

_LARGEST_SIMPLE_DENOMINATOR = 10**6
# What a few operations on numbers near 1 can lose, as in 1 - 1/3.
_ROUNDING = 5e-16


def meant(chance: float) -> Fraction:
    """The fraction that a float stands for: 1/3 for 0.333…, or else its shortest decimal.

    Equilibria turn on exact indifference, which the float's own value would break.
    """
    simple = Fraction(chance).limit_denominator(_LARGEST_SIMPLE_DENOMINATOR)
    return simple if 0 < simple < 1 and abs(simple - chance) <= _ROUNDING else exact(chance)


def rationals(fractions: Numbers) -> Numbers:
    return np.vectorize(rational, [object])(fractions)


def distributions(rows: Floats) -> Numbers:
    """Rows of probabilities as rationals. The greatest in a row makes up its sum of 1."""
    distinct, positions = np.unique(rows, return_inverse=True)
    chances = np.array([rational(meant(chance)) for chance in distinct.tolist()])
    chances = chances[positions.reshape(rows.shape)]
    chances[np.arange(len(rows)), rows.argmax(axis=1)] += 1 - chances.sum(axis=1)
    return chances
