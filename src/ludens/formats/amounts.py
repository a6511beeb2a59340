"""Cells that hold one number each, in whichever way their writer's country spells it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

from ludens.formats.cells import DECIMAL_COMMA, Lettered, fault_in, label_in, payoffs_in
from ludens.formats.grid import Grid, Row, Spot
from ludens.formats.kinds import PAIRS, AmbiguousCommas
from ludens.games.numbers import exact
from ludens.runtime.errors import InputError, quoted

_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_ONE_COMMA = re.compile(r"[-−]?[0-9]{1,99},[0-9]{1,99}(?:[eE][-+]?[0-9]{1,2}|\s?€)?")
THOUSANDS = re.compile(r"[-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def amounts_at(grid: Grid, spots: Sequence[Spot], what: str, *, percent: bool = False) -> list[str]:
    """The number in each cell, as text for `exact`. `what` names one of them in messages."""
    cells = [row.cell(column) for row, column in spots]
    numbers = []
    for spot, cell in zip(spots, cells, strict=True):
        try:
            numbers.append(cell if _PLAIN.fullmatch(cell) else _amount(cell, what, percent))
        except InputError as error:
            raise InputError(f"{grid.place(*spot)}: {error}") from None
    check_points(grid, cells, lambda position: grid.place(*spots[position]))
    return numbers


def _amount(cell: str, what: str, percent: bool) -> str:
    if isinstance(cell, Lettered) and len(cell.payoffs) == 1:
        return cell.payoffs[0]
    text, unit = label_in(cell), ""
    if percent and text.endswith("%") and "/" not in text:
        text, unit = text[:-1].rstrip(), "/100"
    numbers = payoffs_in(DECIMAL_COMMA.sub(".", text))
    if len(numbers) == 1:
        return numbers[0] + unit
    if re.search(r"[0-9][,\s][0-9]", cell):
        raise InputError(
            f"{quoted(cell)} is not one number. "
            "Write decimals with a point and thousands with no separator."
        )
    raise InputError(fault_in(cell, 1) if cell else f"the {what} is missing.")


def with_decimal_points(grid: Grid, kind: str | None) -> Grid:
    """The grid with 0.58 for 0,58, where such cells may be no pairs and `kind` says they are not.

    They are in doubt between semicolons, and wherever all are like 0,58 or like 1,250.
    """
    commas: dict[str, Spot] = {}
    for row in (row for row in grid.rows if kind != PAIRS and "," in "".join(row.cells)):
        for column, cell in enumerate(row.cells):
            doubtful = grid.delimiter == ";" or cell[:2] == "0," or THOUSANDS.fullmatch(cell)
            if doubtful and _ONE_COMMA.fullmatch(cell):
                commas.setdefault(cell, (row, column))
            elif len(payoffs_in(cell)) > 1:
                return grid
    short = [cell for cell in commas if len(cell.lstrip("-")) < len("300,300")]
    if short and 2 * len(short) >= len(commas) and all(map(THOUSANDS.fullmatch, commas)):
        raise InputError(
            f"{grid.place(*commas[short[-1]])}: {quoted(short[-1])} may be one number or a pair of "
            "payoffs. Write one number as 1250, and a pair as (1, 250)."
        )
    # Decimals would hardly all mirror each other, as 0,5 and 5,0 do, or have one sum.
    pairs = {(*map(exact, payoffs_in(cell)),) for cell in commas}
    mirrored = any(p[::-1] != p for p in pairs) and all(p[::-1] in pairs for p in pairs)
    constant = len(pairs) > 2 and len(set(map(sum, pairs))) == 1
    decimals = [cell for cell in commas if DECIMAL_COMMA.search(cell)]
    needed = 1 if grid.delimiter == ";" else max(2, len(commas))
    if mirrored or constant or len(decimals) < needed:
        return grid
    if kind is None:
        raise AmbiguousCommas(
            f"{grid.place(*commas[decimals[0]])}: {quoted(decimals[0])} may be a decimal or a "
            "pair. If each cell is one number, give --kind zero-sum or --kind symmetric. If each "
            "is a pair, give --kind pairs (kind= in Python), or write pairs as (3; 3)."
        )
    # Afterwards the new points would seem to settle that 1.500 is a decimal too.
    spots = [(row, k) for row in grid.rows for k, cell in enumerate(row.cells) if payoffs_in(cell)]
    check_points(grid, [row.cells[k] for row, k in spots], lambda k: grid.place(*spots[k]))
    points = {cell: cell.replace(",", ".") for cell in commas}
    return replace(grid, rows=[Row(r.line, [points.get(c, c) for c in r.cells]) for r in grid.rows])


def check_points(grid: Grid, cells: Sequence[str], place: Callable[[int], str]) -> None:
    """Refuse 1.200 in a file with a decimal comma's habits, unless another point settles it."""
    pointed = (cell for cell in cells if "." in cell)
    if (
        (first := next(pointed, None))
        and all(map(THOUSANDS.fullmatch, chain([first], pointed)))
        and (grid.delimiter == ";" or any(map(DECIMAL_COMMA.search, cells)))
    ):
        raise InputError(
            f"{place(cells.index(first))}: the point in {quoted(first)} may mark thousands. "
            f"If so write {first.replace('.', '')}, and otherwise {first}0."
        )
