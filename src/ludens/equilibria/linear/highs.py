"""Floating-point solutions from HiGHS: proposals, which callers prove or measure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.equilibria.linear.simplex import Basis, Sparse
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import interruptibly

# From this many rows and columns, the interior-point method with crossover beats the simplex.
_INTERIOR_FROM = 250


@dataclass(frozen=True)
class Estimate:
    """What HiGHS takes for an optimal vertex, with its prices and its basis."""

    point: Floats
    prices: Floats
    _statuses: Any

    @property
    def basis(self) -> Basis:
        from highspy import HighsBasisStatus

        basic, statuses = HighsBasisStatus.kBasic, self._statuses
        return Basis(
            [column for column, status in enumerate(statuses.col_status) if status == basic],
            [row for row, status in enumerate(statuses.row_status) if status != basic],
        )


def estimate(
    matrix: Floats | Sparse, bounds: Floats, objective: Floats, pivots: int | None = None
) -> Estimate | None:
    """Solve a `Program` whose entries are scaled to about 1. None means that HiGHS failed.

    Args:
        pivots: After so many, the simplex method gives way to the interior-point method.
    """
    import highspy

    budget = current_budget()
    height, width = len(bounds), len(objective)
    patience = 100 * (height + width)
    dense = not isinstance(matrix, Sparse) or 2 * len(matrix.entries) > height * width

    def interrupt(event: Any) -> None:
        # The caller has stopped waiting by then; this ends the thread that it left behind.
        if budget.interrupt.is_set() or not budget.remaining:
            event.interrupt()

    def run() -> Estimate | None:
        solver: Any = highspy.Highs()
        options = {
            "output_flag": False,
            "threads": 1,
            "presolve": "off" if dense else "on",
            "solver": "ipm" if dense and min(height, width) >= _INTERIOR_FROM else "simplex",
            "primal_feasibility_tolerance": 1e-9,
            "dual_feasibility_tolerance": 1e-9,
            "simplex_iteration_limit": pivots or patience,
            "ipm_iteration_limit": 300,
        }
        for name, value in options.items():
            solver.setOptionValue(name, value)
        solver.cbSimplexInterrupt += interrupt
        solver.cbIpmInterrupt += interrupt
        sparse = Sparse.of(matrix)
        order = np.argsort(sparse.rows, kind="stable")
        rows, columns, entries = sparse.rows[order], sparse.columns[order], sparse.entries[order]
        starts = np.searchsorted(rows, np.arange(height))
        solver.addVars(width, np.zeros(width), np.full(width, np.inf))
        solver.changeColsCost(width, np.arange(width), -objective)
        below = np.full(height, -np.inf)
        solver.addRows(height, below, bounds, len(rows), starts, columns, entries)
        solver.run()
        if pivots and solver.getModelStatus() == highspy.HighsModelStatus.kIterationLimit:
            solver.clearSolver()
            solver.setOptionValue("solver", "ipm")
            solver.setOptionValue("simplex_iteration_limit", patience)
            solver.run()
        basis, solution = solver.getBasis(), solver.getSolution()
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal or not basis.valid:
            return None
        return Estimate(np.array(solution.col_value), -np.array(solution.row_dual), basis)

    found = interruptibly(run)
    if found is None:
        budget.check()
    return found
