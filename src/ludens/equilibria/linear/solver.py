"""Choosing how to solve a program exactly."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.linear.highs import estimate
from ludens.equilibria.linear.simplex import (
    Basis,
    Infeasible,
    Optimum,
    Program,
    Sparse,
    Tableau,
    optimize,
)
from ludens.games.numbers import Floats, Integers, whole_numbers


def is_small(height: int, width: int) -> bool:
    """Whether pivoting a full tableau is quicker than calling HiGHS and proving its answer."""
    return height * width * min(height, width) <= 8_000


def maximize(program: Program, *, start: Basis | None = None) -> Optimum:
    """An exact optimum.

    Args:
        start: A basis thought to be optimal or nearly so. By default HiGHS proposes one.

    Raises:
        Infeasible, Unbounded: If that is proved.
        Stopped: If the budget ends first.

    Example:
        >>> program = Program(np.array([[2, 1], [1, 3]]), np.array([1, 1]), np.array([1, 1]))
        >>> maximize(program).point
        (Fraction(2, 5), Fraction(1, 5))
    """
    if is_small(*program.shape):
        return optimize(program, Tableau(program))
    from ludens.equilibria.linear.revised import Revised

    if start is None:
        found = estimate(*scaled_rows(program), scaled(program.objective))
        start = found.basis if found else Basis([], [])
    return optimize(program, Revised(program, start))


def scaled_rows(program: Program) -> tuple[Floats | Sparse, Floats]:
    """The matrix and bounds, each row over its largest entry, which changes no optimal basis."""
    matrix = program.matrix
    if not isinstance(matrix, Sparse):
        rows = scaled(np.column_stack([matrix, program.bounds]))
        return rows[:, :-1], rows[:, -1].copy()
    entries, bounds = matrix.entries, program.bounds
    try:
        entries, bounds = entries.astype(np.float64), bounds.astype(np.float64)
    except OverflowError:
        bounds = bounds.astype(object)
    largest = np.maximum(np.abs(bounds), 1)
    np.maximum.at(largest, matrix.rows, np.abs(entries))
    entries = np.asarray(entries / largest[matrix.rows], np.float64)
    return replace(matrix, entries=entries), np.asarray(bounds / largest, np.float64)


def scaled(rows: Integers) -> Floats:
    """Each row over its largest entry."""
    largest = np.maximum(np.abs(rows).max(axis=-1, keepdims=True), 1)
    return np.asarray(rows / largest, dtype=np.float64)


def best_point(
    rows: Sequence[Sequence[Any]], objective: Sequence[int]
) -> tuple[Fraction, ...] | None:
    """The best x >= 0 with ``row[:-1] @ x <= row[-1]`` for each row of fractions, if any."""
    table = np.array([whole_numbers(row)[0] for row in rows])
    try:
        return maximize(Program(table[:, :-1], table[:, -1], np.array(objective))).point
    except Infeasible:
        return None
