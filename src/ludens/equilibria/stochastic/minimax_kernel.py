"""Many small zero-sum tables in floating point, quickly enough for a learner's inner loop."""

import numpy as np

from ludens.games.numbers import Floats, Integers
from ludens.runtime.jit import kernel

_TIE = 1e-14
_SMALLEST_PIVOT = 1e-10


@kernel
def solve_tables(
    cells: Floats, layout: Integers, values: Floats, rows: Floats, columns: Floats
) -> None:
    """Write each table's value and optimal mixtures. The side that picks the row maximises.

    A row of `layout` holds a table's height and width, and where it starts in `cells`, `rows` and
    `columns`. Entries are of about unit size. Among saddle points the first is taken; any other
    table goes to the simplex method, as ``max sum(y), table @ y <= 1`` with entries in [1, 2].
    """
    for table in range(len(layout)):
        height, width, at = layout[table, 0], layout[table, 1], layout[table, 2]
        top, left = layout[table, 3], layout[table, 4]
        low, high, floor, ceiling, row, column = np.inf, -np.inf, -np.inf, np.inf, 0, 0
        for i in range(height):
            rows[top + i], least = 0.0, np.inf
            for j in range(width):
                least = min(least, cells[at + i * width + j])
            low = min(low, least)
            if least > floor + _TIE:
                floor, row = least, i
        for j in range(width):
            columns[left + j], most = 0.0, -np.inf
            for i in range(height):
                most = max(most, cells[at + i * width + j])
            high = max(high, most)
            if most < ceiling - _TIE:
                ceiling, column = most, j
        if ceiling - floor <= 2 * _TIE:
            values[table], rows[top + row], columns[left + column] = floor, 1.0, 1.0
            continue
        if height == 2 and width == 2:
            a, b, c, d = cells[at], cells[at + 1], cells[at + 2], cells[at + 3]
            twist = (a - b) + (d - c)
            rows[top], rows[top + 1] = (d - c) / twist, (a - b) / twist
            columns[left], columns[left + 1] = (d - b) / twist, (a - c) / twist
            values[table] = c + rows[top] * (a - c)
            continue

        tableau = np.empty((height + 1, width + 1))
        # The variable of each column, then of each row. Slacks are numbered from `width`.
        names = np.empty(width + height, np.int64)
        for i in range(height):
            for j in range(width):
                tableau[i, j] = 1 + (cells[at + i * width + j] - low) / (high - low)
            tableau[i, width], names[width + i] = 1.0, width + i
        for j in range(width):
            tableau[height, j], names[j] = -1.0, j
        tableau[height, width] = 0.0
        for step in range(100 * (height + width)):
            # Bland's rule, which cannot cycle, takes over if the steepest column has not finished.
            bland, row, column, ratio = step > 5 * (height + width), -1, -1, np.inf
            for j in range(width):
                cost = tableau[height, j]
                if cost < -10 * _TIE and (
                    column < 0
                    or (names[j] < names[column] if bland else cost < tableau[height, column])
                ):
                    column = j
            for i in range(height if column >= 0 else 0):
                entry = tableau[i, column]
                if entry > _SMALLEST_PIVOT:
                    reach = max(tableau[i, width], 0.0) / entry
                    if reach < ratio - _TIE or (
                        reach <= ratio + _TIE
                        and (
                            names[width + i] < names[width + row]
                            if bland
                            else entry > tableau[row, column]
                        )
                    ):
                        row, ratio = i, reach
            if row < 0:
                break
            pivot, tableau[row, column] = tableau[row, column], 1.0
            for j in range(width + 1):
                tableau[row, j] /= pivot
            for i in range(height + 1):
                if i != row:
                    factor, tableau[i, column] = tableau[i, column], 0.0
                    for j in range(width + 1):
                        tableau[i, j] -= factor * tableau[row, j]
            names[column], names[width + row] = names[width + row], names[column]

        row_total, column_total = 0.0, 0.0
        for j in range(width):
            if names[j] >= width and tableau[height, j] > 10 * _TIE:
                rows[top + names[j] - width] = tableau[height, j]
                row_total += tableau[height, j]
        for i in range(height):
            if names[width + i] < width and tableau[i, width] > 10 * _TIE:
                columns[left + names[width + i]] = tableau[i, width]
                column_total += tableau[i, width]
        for i in range(height):
            rows[top + i] /= row_total
        for j in range(width):
            columns[left + j] /= column_total
        values[table] = low + (1 / tableau[height, width] - 1) * (high - low)
