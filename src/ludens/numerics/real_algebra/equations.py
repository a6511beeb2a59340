"""Linear and polynomial equations whose coefficients are exact functions."""

from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq

from ludens.numerics.real_algebra.reals import (
    Real,
    Undefined,
    Value,
    Variable,
    at,
    check_degree,
    coefficients,
    factors,
    is_same,
    numerator,
    reduced,
    sign,
    union,
    variables_of,
)
from ludens.numerics.real_algebra.roots import cuts


def _eliminate(rows: list[list[Value]], pivot: int, column: int, among: Sequence[int]) -> None:
    lead = rows[pivot][column]
    rows[pivot] = [entry / lead for entry in rows[pivot]]
    for k in among:
        if k != pivot and (isinstance(scale := rows[k][column], Real) or scale):
            rows[k] = [a - scale * b for a, b in zip(rows[k], rows[pivot], strict=True)]


def echelon(matrix: Sequence[Sequence[Any]]) -> dict[int, list[Value]]:
    """The rows of the reduced row echelon form, by the column of their leading one."""
    rows, columns = [list(row) for row in matrix], list[int]()
    for column in range(len(rows[0]) if rows else 0):
        # A constant pivot makes no case distinction.
        left = sorted(
            range(top := len(columns), len(rows)), key=lambda k: isinstance(rows[k][column], Real)
        )
        if (pivot := next((k for k in left if sign(rows[k][column])), None)) is not None:
            rows[top], rows[pivot] = rows[pivot], rows[top]
            _eliminate(rows, top, column, range(len(rows)))
            columns.append(column)
    return dict(zip(columns, rows, strict=False))


def solved(matrix: Sequence[Sequence[Any]], right: Sequence[Any]) -> list[Value]:
    """The solution of a linear system. Raises `Undefined` unless it has exactly one."""
    rows = echelon([[*row, own] for row, own in zip(matrix, right, strict=True)])
    if list(rows) != list(range(len(matrix[0]))):
        raise Undefined
    return [row[-1] for row in rows.values()]


def is_positive_definite(matrix: Sequence[Sequence[Value]]) -> bool:
    """Whether the matrix's symmetric part is."""
    rows = [[a + matrix[j][i] for j, a in enumerate(row)] for i, row in enumerate(matrix)]
    for k in range(len(rows)):
        if sign(rows[k][k]) <= 0:
            return False
        _eliminate(rows, k, k, range(k, len(rows)))
    return True


def isolated_solutions(
    equations: Sequence[Value], unknowns: Sequence[Variable]
) -> Iterator[dict[Variable, Value]]:
    """Real points at which all the functions are zero, by elimination. Some may be missed.

    The unknowns must have samples. A point may come twice.
    """
    left: list[Any] = [own for own in map(numerator, equations) if not is_same(own, fmpq(0))]
    if not unknowns or not left or any(variables_of(own).isdisjoint(unknowns) for own in left):
        yield from [{}] if not unknowns and not left else []
        return
    first, *rest = sorted(
        left, key=lambda own: (len(variables_of(own) & {*unknowns}), len(own.top))
    )
    for factor, _ in factors(first)[1]:
        for unknown, value, others in _steps(factor, rest, unknowns):
            try:
                remaining = (
                    [at(own, {unknown: value}) for own in others] if value is not None else others
                )
                for point in isolated_solutions(
                    remaining, [own for own in unknowns if own is not unknown]
                ):
                    found = (
                        [at(value, point)]
                        if value is not None
                        else cuts(numerator(at(factor, point)), unknown)
                    )
                    yield from ({**point, unknown: own} for own in list(found))
            except Undefined:
                continue


def _steps(
    factor: Real, rest: list[Any], unknowns: Sequence[Variable]
) -> Iterator[tuple[Variable, Value | None, list[Value]]]:
    """An unknown, its value if the factor gives one, and the equations that are left."""
    involved = [own for own in unknowns if own in factor.variables]
    plain = [
        own
        for own in involved
        if all(own not in s.variables for s in factor.symbols if s is not own)
    ]
    linear = [own for own in plain if len(coefficients(factor, own)) == 2]
    if len(involved) == 1 or linear:
        unknown = (linear or involved)[0]
        yield from ((unknown, own, rest) for own in list(cuts(factor, unknown)))
    elif plain:
        yield plain[0], None, [_resultant(factor, own, plain[0]) for own in rest]


def _resultant(first: Real, second: Real, unknown: Variable) -> Value:
    if unknown not in second.symbols:
        return second
    symbols = union(first.symbols, second.symbols)
    check_degree(first.top.total_degree() * second.top.total_degree())
    return reduced(
        symbols, first.over(symbols)[0].resultant(second.over(symbols)[0], symbols.index(unknown))
    )
