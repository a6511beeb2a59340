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
# Within both of these, FLINT's own solver is done in hundredths of a second.
_FEW_EQUATIONS, _FEW_BITS = 150, 10_000


def flint_matrix(table: Integers) -> Any:
    """The table as a FLINT matrix."""
    height, width = table.shape
    return fmpz_mat(height, width, table.ravel().tolist())


class Singular(ArithmeticError):
    """The determinant is zero, or else is the one in 2^61 that a prime divides."""


class SquareSystem:
    """An invertible matrix of whole numbers.

    Args:
        is_sure: Whether it is known to be invertible. If not, this may raise `Singular`.
    """

    def __init__(self, table: Integers, *, is_sure: bool = True) -> None:
        self._matrix, self._prime = flint_matrix(table), _PRIME
        while True:
            try:
                self._inverse = nmod_mat(self._matrix, self._prime).inv()
                break
            except ZeroDivisionError:  # This prime divides the determinant; few others can.
                if not is_sure:
                    raise Singular from None
                current_budget().check()
                self._prime = next(n for n in count(self._prime + 2, 2) if fmpz(n).is_prime())
        self._steps = 2
        bits = int(abs(table).max(initial=0)).bit_length()
        self._is_brief = 0 < len(table) <= _FEW_EQUATIONS and len(table) * bits <= _FEW_BITS

    def solve(self, right: list[int], *, transposed: bool = False) -> Scaled:
        """The exact solution."""
        matrix, inverse, prime = self._matrix, self._inverse, self._prime
        if transposed:
            matrix, inverse = matrix.transpose(), inverse.transpose()
        size, budget = len(right), current_budget()
        target = residual = fmpz_mat(size, 1, right)
        if self._is_brief:
            tops, bottom = matrix.solve(target).numer_denom()
            return list(map(int, tops.entries())), int(bottom)
        expansion, modulus, due = fmpz_mat(size, 1), 1, self._steps
        while True:
            for _ in range(due):
                budget.check()
                residues = (inverse * nmod_mat(residual, prime)).entries()
                digits = fmpz_mat(size, 1, list(map(int, residues)))
                residual = (residual - matrix * digits) / prime
                expansion += digits * modulus
                modulus *= prime
            found = _fractions(expansion.entries(), fmpz(modulus))
            if found and matrix * fmpz_mat(size, 1, found[0]) == target * found[1]:
                # Denominators divide the determinant, so the next solution is about as long.
                self._steps = 2 + 2 * found[1].bit_length() // prime.bit_length()
                return found
            due = 1 + modulus.bit_length() // prime.bit_length() // 3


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
