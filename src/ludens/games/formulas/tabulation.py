"""A formula's exact value in every cell of an array, worked out once for each distinct case."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games.formulas.formula import Formula, make
from ludens.runtime.budget import current_budget

_ASSOCIATIVE = ("+", "*", "min", "max", "and", "or")


class Column(NamedTuple):
    """``values[positions]``. The positions of several columns broadcast against each other."""

    values: Sequence[Formula]
    positions: NDArray[np.intp]


def tabulated(formulas: Sequence[Formula], columns: Mapping[str, Column]) -> list[Column]:
    """Each formula's column. Names that have no column stay in its values."""
    done: dict[Formula, Column] = {}
    given = frozenset(columns)

    def visit(node: Formula) -> Column:
        if node.names.isdisjoint(given):
            return Column([node], np.zeros((), np.intp))
        if node.operation == "name":
            return columns[node.value]
        if node not in done:
            first, *rest = map(visit, node.parts)
            while node.operation in _ASSOCIATIVE and len(rest) > 1:
                first = _applied(node.operation, [first, rest.pop(0)])
            done[node] = _applied(node.operation, [first, *rest])
        return done[node]

    return list(map(visit, formulas))


def _applied(operation: str, parts: Sequence[Column]) -> Column:
    sizes = [len(part.values) for part in parts]
    codes = np.ravel_multi_index(np.broadcast_arrays(*(part.positions for part in parts)), sizes)
    if np.prod(sizes, dtype=float) <= 4 * codes.size:
        # Marking is several times quicker than sorting.
        occurs = np.zeros(np.prod(sizes), bool)
        occurs[codes] = True
        cases, positions = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]
    else:
        cases, positions = np.unique(codes, return_inverse=True)
    values: dict[Formula, int] = {}
    places, budget = list[int](), current_budget()
    for case in zip(*(own.tolist() for own in np.unravel_index(cases, sizes)), strict=True):
        if len(places) % 4096 == 4095:
            budget.check()
        value = make(operation, *(part.values[k] for part, k in zip(parts, case, strict=True)))
        places.append(values.setdefault(value, len(values)))
    return Column(list(values), np.array(places, np.intp)[positions].reshape(np.shape(codes)))
