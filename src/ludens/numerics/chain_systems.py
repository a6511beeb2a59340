"""Linear systems close to I - P, for a Markov chain P, in floats.

Entries come as rows, columns and values, which add up where they share a place.

Where steps lead anywhere, factors fill in, but the chain mixes fast and so iteration converges.
Where steps are local it is the reverse. Either way the work is about linear in the steps.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.games import MAX_FACTOR_ENTRIES

Solver = Callable[[Floats], Floats]

_FEW_STATES = 400
# Factors with up to this many entries a row cost less than a short iteration.
_NARROW = 100
_LARGE = 1e3
# A residual of this share of its equation's terms is what elimination would leave.
_ROUNDING = 1e-15
_REFINEMENTS = 8
# A cycle of the iteration multiplies by the matrix about thirty times.
_FEW_CYCLES, _MANY_CYCLES = 5, 1_000


class Unsettled(InputError):
    """Play mixes too slowly for floating point."""


def sparse_solver(size: int, rows: Integers, columns: Integers, values: Floats) -> Solver:
    """By elimination, for a chain whose steps are local."""
    from scipy.sparse import csc_array

    try:
        return factored(csc_array((values, (rows, columns)), shape=(size, size))).solve
    except RuntimeError:  # SuperLU's way of saying that rounding made the system singular.
        raise Unsettled(
            "The Markov chain of this play is too large to solve in floating point when some of "
            "its moves are this rare. Try a fixed number of rounds, or a chance of another round "
            "further from 1."
        ) from None


def tangled_solver(size: int, rows: Integers, columns: Integers, values: Floats) -> Solver:
    """For a chain whose steps may lead anywhere."""
    if size <= _FEW_STATES:
        table = np.bincount(rows * size + columns, values, size**2).reshape(size, size)
        return partial(_dense_solution, table)
    from scipy.sparse import csr_array

    system = csr_array((values, (rows, columns)), shape=(size, size))
    envelope = _envelope(system)
    eliminating = cache(partial(sparse_solver, size, rows, columns, values))
    if envelope <= _NARROW * size:
        return eliminating()
    cycles = _FEW_CYCLES if envelope <= MAX_FACTOR_ENTRIES else _MANY_CYCLES

    def solve(right: Floats) -> Floats:
        if not eliminating.cache_info().currsize:
            if (found := _iterated(system, right, cycles)) is not None:
                return found
            if envelope > MAX_FACTOR_ENTRIES:
                raise Unsettled(
                    "The payoffs do not converge, because there are so many states and play "
                    "moves between them so slowly. Try a lower discount."
                )
        return eliminating()(right)

    return solve


def factored(system: Any) -> Any:
    """The LU factors of a sparse system that is close to I - P, and so pivots on its diagonal."""
    from scipy.sparse.linalg import splu

    options = {"SymmetricMode": True}
    return interruptibly(lambda: splu(system.tocsc(), "MMD_AT_PLUS_A", 1e-3, options=options))


def _dense_solution(system: Any, right: Floats) -> Floats:
    solution = np.linalg.solve(system, right)
    if abs(right).max() > _LARGE:
        # Pivoting spreads a ruinous state's rounding to the others, and the transpose needs none.
        solution = np.linalg.inv(system.T).T @ right
    return np.asarray(solution, np.float64)


def _iterated(system: Any, right: Floats, cycles: int) -> Floats | None:
    """Restarted GMRES, refined until every equation holds to its own rounding, or None."""
    from scipy.sparse.linalg import lgmres

    def check(_: Floats) -> None:
        current_budget().check()

    sizes, solution, worst, failed = abs(system), np.zeros(len(right)), np.inf, 0
    rounding = _ROUNDING * np.sqrt(np.diff(system.indptr))
    for _ in range(_REFINEMENTS):
        residual = right - system @ solution
        allowed = rounding * (sizes @ (1 + abs(solution)) + abs(right))
        if (abs(residual) <= allowed).all():
            return solution
        # What rounding leaves in a ruinous state would otherwise hide the errors in the rest.
        residual[abs(residual) < allowed / 4] = 0
        if failed and not abs(residual).max() < worst / 100:
            break
        worst = abs(residual).max()
        step, failed = lgmres(system, residual / worst, rtol=1e-8, maxiter=cycles, callback=check)
        solution = solution + worst * step
    return None


def _envelope(system: Any) -> int:
    """The entries of a factor in Cuthill and McKee's order, which minimum degree seldom exceeds."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    size, links = system.shape[0], (abs(system) + abs(system.T)).tocsr()
    # A state that most others lead to is eliminated last, at the cost of one row.
    usual = np.flatnonzero(np.diff(links.indptr) <= 10 * np.sqrt(size))
    links = links[usual][:, usual]
    places = np.argsort(reverse_cuthill_mckee(links, True)) if len(usual) else usual
    (rows, columns), firsts = links.nonzero(), places.copy()
    np.minimum.at(firsts, rows, places[columns])
    return int((places - firsts).sum() + (size**2 - len(usual) ** 2) // 2)
