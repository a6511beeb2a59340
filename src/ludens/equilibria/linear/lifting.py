"""Exact solutions of square systems by p-adic lifting (Dixon 1982).

FLINT's own solver keeps the interpreter to itself until it is done, which for hundreds of
equations is many seconds. Lifting in steps lets the budget end the work, and one inverse modulo
the prime serves every right-hand side of both the system and its transpose.
"""

from itertools import count
from typing import Any

from flint import fmpz, fmpz_mat, nmod_mat

from ludens.equilibria.linear.simplex import Scaled
from ludens.games.numbers import Integers
from ludens.runtime.budget import current_budget

_PRIME = 2**61 - 1


def flint_matrix(table: Integers) -> Any:
    """The table as a FLINT matrix."""
    height, width = table.shape
    return fmpz_mat(height, width, table.ravel().tolist())


def is_invertible(table: Integers) -> bool:
    """True proves that a square table is invertible. False is wrong for one determinant in 2^61."""
    return nmod_mat(flint_matrix(table), _PRIME).rank() == len(table)


class SquareSystem:
    """An invertible matrix of whole numbers."""

    def __init__(self, table: Integers) -> None:
        self._matrix = flint_matrix(table)
        for self._prime in (odd for odd in count(_PRIME, 2) if fmpz(odd).is_prime()):
            try:
                self._inverse = nmod_mat(self._matrix, self._prime).inv()
            except ZeroDivisionError:  # This prime divides the determinant; few others can.
                current_budget().check()
            else:
                break

    def solve(self, right: list[int], *, transposed: bool = False) -> Scaled:
        """The solution, which has been multiplied out and compared with `right`."""
        matrix, inverse, prime = self._matrix, self._inverse, self._prime
        if transposed:
            matrix, inverse = matrix.transpose(), inverse.transpose()
        size = len(right)
        target = residual = fmpz_mat(size, 1, right)
        expansion, modulus, steps = fmpz_mat(size, 1), 1, 2
        while True:
            for _ in range(steps):
                current_budget().check()
                residues = (inverse * nmod_mat(residual, prime)).entries()
                digits = fmpz_mat(size, 1, [int(residue) for residue in residues])
                residual = (residual - matrix * digits) / prime
                expansion += digits * modulus
                modulus *= prime
            found = _fractions(expansion.entries(), fmpz(modulus))
            if found and matrix * fmpz_mat(size, 1, found[0]) == target * found[1]:
                return found
            steps += steps // 2


def _fractions(residues: list[Any], modulus: Any) -> Scaled | None:
    """Fractions with these residues whose terms are below the modulus's root, if there are any."""
    bound = (modulus // 2).isqrt()
    scale = fmpz(1)
    found = []
    for residue in residues:
        current_budget().check()
        # After the first few, the denominator so far clears each entry and Euclid stops at once.
        previous, top, before, bottom = modulus, residue * scale % modulus, fmpz(0), fmpz(1)
        while top > bound:
            quotient, remainder = divmod(previous, top)
            previous, top, before, bottom = top, remainder, bottom, before - quotient * bottom
        scale *= abs(bottom)
        if scale > bound:
            return None
        found.append((top if bottom > 0 else -top, scale))
    return [int(top * (scale // bottom)) for top, bottom in found], int(scale)
