"""A formula's exact value in every cell of an array, worked out once for each distinct case."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from ludens.games.formulas.formula import Formula, make, number
from ludens.games.formulas.scaled import Scaled, applied_to_scaled, scaled
from ludens.runtime.budget import current_budget

_ASSOCIATIVE = ("+", "*", "min", "max", "and", "or")


class Column(NamedTuple):
    """``values[positions]``. The positions of several columns broadcast against each other."""

    values: Sequence[Formula]
    positions: NDArray[np.intp]


def tabulated(formulas: Sequence[Formula], columns: Mapping[str, Column | Scaled]) -> list[Column]:
    """Each formula's column. Names that have no column stay in its values."""
    done: dict[Formula, Column | Scaled] = {}
    given = frozenset(columns)

    def visit(node: Formula) -> Column | Scaled:
        if node not in done:
            if node.names.isdisjoint(given):
                done[node] = _scaled(Column([node], np.zeros((), np.intp)))
            elif node.operation == "name":
                done[node] = _scaled(columns[node.value])
            else:
                first, *rest = map(visit, node.parts)
                while node.operation in _ASSOCIATIVE and len(rest) > 1:
                    first = _applied(node.operation, [first, rest.pop(0)])
                done[node] = _applied(node.operation, [first, *rest])
        return done[node]

    return [_listed(visit(own)) for own in formulas]


def _scaled(column: Column | Scaled) -> Column | Scaled:
    if isinstance(column, Scaled):
        return column
    whole = scaled(column.values)
    return whole._replace(tops=whole.tops[column.positions]) if whole else column


def _listed(column: Column | Scaled) -> Column:
    if isinstance(column, Column):
        return column
    tops, positions = _distinct(column.tops + column.most, 2 * column.most + 1)
    values, budget = list[Formula](), current_budget()
    for top in tops.tolist():
        if len(values) % 4096 == 4095:
            budget.check()
        values.append(number(fmpq(top - column.most, column.bottom)))
    return Column(values, positions)


def _distinct(codes: NDArray[np.intp], size: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The codes below `size` that occur, and the place of each entry among them."""
    if size <= 4 * codes.size:
        # Marking is several times quicker than sorting.
        occurs = np.zeros(int(size), bool)
        occurs[codes] = True
        return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]
    cases, positions = np.unique(codes, return_inverse=True)
    return cases, positions.reshape(np.shape(codes))


def _applied(operation: str, parts: Sequence[Column | Scaled]) -> Column | Scaled:
    whole = [part for part in parts if isinstance(part, Scaled)]
    if len(whole) == len(parts) and (quick := applied_to_scaled(operation, whole)):
        return quick
    return _scaled(_case_by_case(operation, list(map(_listed, parts))))


def _case_by_case(operation: str, parts: Sequence[Column]) -> Column:
    sizes = [len(part.values) for part in parts]
    codes = np.ravel_multi_index(np.broadcast_arrays(*(part.positions for part in parts)), sizes)
    cases, positions = _distinct(codes, np.prod(sizes, dtype=float))
    values: dict[Formula, int] = {}
    places, budget = list[int](), current_budget()
    for case in zip(*(own.tolist() for own in np.unravel_index(cases, sizes)), strict=True):
        if len(places) % 4096 == 4095:
            budget.check()
        value = make(operation, *(part.values[k] for part, k in zip(parts, case, strict=True)))
        places.append(values.setdefault(value, len(values)))
    return Column(list(values), np.array(places, np.intp)[positions])
