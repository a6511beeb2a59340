"""Gauss-Jordan elimination for kernels, whose systems are too small for LAPACK to pay."""

from ludens.games.numbers import Floats
from ludens.runtime.jit import kernel


@kernel
def solve_in_place(system: Floats, size: int, sides: int) -> float:
    """Replace the `sides` columns that follow a leading square by their solutions.

    Returns:
        The sign of the square's determinant, or 0 if it is singular.
    """
    sign = 1.0
    for k in range(size):
        top = k
        for i in range(k + 1, size):
            if abs(system[i, k]) > abs(system[top, k]):
                top = i
        pivot = system[top, k]
        if not abs(pivot) > 1e-100:
            return 0.0
        if (pivot < 0) != (top != k):
            sign = -sign
        inverse = 1 / pivot
        for j in range(k, size + sides):
            scaled = system[top, j] * inverse
            system[top, j] = system[k, j]
            system[k, j] = scaled
        for i in range(size):
            factor = system[i, k]
            if i != k and factor != 0:
                for j in range(k + 1, size + sides):
                    system[i, j] -= factor * system[k, j]
    return sign
