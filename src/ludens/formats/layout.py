"""Finding a two-player table in a grid: its payoffs, its labels, and the text around them."""

import re
from dataclasses import dataclass
from itertools import islice

from ludens.formats.cells import (
    fault_in,
    is_letter_pair,
    label_in,
    letters_in,
    payoffs_in,
    players_in,
    resembles_payoffs,
)
from ludens.formats.grid import Grid, Row, Spot
from ludens.runtime.errors import InputError, quoted

NOTES_HEADING = re.compile(r"(?i)(?:notes?|comments?|remarks?)?")


@dataclass(frozen=True)
class Layout:
    """Where a table's parts are. A side without labels has no spots.

    Attributes:
        down: The labels of the rows; `across` has those of the columns.
        marked: The corner cell is empty or names the players, so there are labels on both sides.
    """

    grid: Grid
    rows: list[Row]
    columns: list[int]
    per_cell: int
    down: list[Spot]
    across: list[Spot]
    players: tuple[str, str] | None
    marked: bool
    above: list[Row]
    below: list[Row]

    def cells(self, row: Row) -> list[str]:
        """The text of a row in the columns of payoffs."""
        first, end = self.columns[0], self.columns[-1] + 1
        if end - first == len(self.columns) and end <= len(row.cells):
            return row.cells[first:end]
        return list(map(row.cell, self.columns))

    def fault(self, row: Row, column: int, advice: str = "") -> InputError:
        fault = fault_in(row.cell(column), self.per_cell)
        return InputError(f"{self.grid.place(row, column)}: {fault} {advice}".rstrip())


def filled(row: Row) -> list[int]:
    """The columns in which a row has text."""
    return [column for column, cell in enumerate(row.cells) if cell]


def _used_columns(rows: list[Row]) -> list[int]:
    width = max(len(row.cells) for row in rows)
    if any(len(row.cells) == width and all(row.cells) for row in rows):
        return list(range(width))
    return sorted({column for row in rows for column in filled(row)})


def text_of(row: Row) -> str:
    """A title or a note, with the commas that were taken for delimiters put back."""
    return ", ".join(label_in(cell) for cell in row.cells if cell)


def captions(grid: Grid, above: list[Row], below: list[Row]) -> dict[str, str]:
    """A game's title and comment, from the text around its table."""
    notes = [text_of(row) for row in (*above, *below)]
    title = label_in(grid.title) or (notes.pop(0) if above else "")
    return {"title": title, "comment": "\n".join(notes)}


def find_layout(grid: Grid) -> Layout:
    """The layout of the grid's one table. It is a guess until `check_layout` has passed it."""
    rows = [row for row in grid.rows if row.cells]
    per_cell = _numbers_per_cell(rows)
    holding = [index for index, row in enumerate(rows) if _holds_payoffs(row, per_cell)]
    if not holding:
        raise _no_table(grid)
    above, body = rows[: holding[0]], rows[holding[0] : holding[-1] + 1]
    columns = _used_columns(body)
    header = None
    if above and _heads(above[-1], columns):
        header = above.pop()
    elif len(body) > 1 and _has_corner(body[0], body[1], columns[0]):
        header, *body = body
        columns = _used_columns(body)
    _check_one_table(grid, body)

    if header and len(columns) > 2 and _holds_notes(body, header, columns[-1]):
        header, *body = (row.before(columns[-1]) for row in (header, *body))
        columns = columns[:-1]
    if row_player := _name_beside(body, columns, header):
        columns = columns[1:]
    corner = header.cell(columns[0]) if header else None
    marked = corner is not None and (not corner or bool(players_in(corner)))
    unpaid = not any(len(payoffs_in(row.cell(columns[0]))) >= per_cell for row in body)
    labelled = len(columns) > 1 and (marked or unpaid)
    down = [(row, columns[0]) for row in body] if labelled else []
    across = _column_labels(header, columns, labelled) if header else []
    players = players_in(corner) if corner and labelled else None
    alone = above and len(set(above[-1].cells) - {""}) == 1 and filled(above[-1])[0] > columns[0]
    if not players and alone and (row_player or corner):
        players = (label_in(row_player or corner or ""), label_in(above.pop().cells[-1]))

    columns, marked, below = columns[labelled:], marked and labelled, rows[holding[-1] + 1 :]
    return Layout(grid, body, columns, per_cell, down, across, players, marked, above, below)


def _no_table(grid: Grid) -> InputError:
    """The error for a grid in which no cell holds payoffs."""
    for row in grid.rows:
        for column, cell in enumerate(row.cells):
            if resembles_payoffs(cell, 2):
                return InputError(f"{grid.place(row, column)}: {fault_in(cell, 2)}")
    # Where all payoffs are letters, the last cell is surely one of them.
    for row in [row for row in grid.rows if len(row.cells) > 1][1:][-1:]:
        if is_letter_pair(cell := row.cells[-1]) or {*map(len, letters_in(cell))} == {1}:
            return InputError(f"{grid.place(row, len(row.cells) - 1)}: {fault_in(cell, 2)}")
    return InputError(
        f"{grid.source} has no payoffs. A table has cells such as (3, 3), "
        "divided by commas, semicolons, tabs or, in Markdown, bars."
    )


def _numbers_per_cell(rows: list[Row]) -> int:
    """2 if pairs are seen away from the first row and column, where they may be labels."""
    holding = [row for row in rows if _holds_payoffs(row, 1)]
    if len(holding) > 1 and _has_corner(holding[0], holding[1], filled(holding[1])[0]):
        holding = holding[1:]
    for row in holding:
        first, *others = filter(None, row.cells)
        counts = filter(None, (len(payoffs_in(cell)) for cell in reversed(others)))
        if max(islice(counts, 2), default=len(payoffs_in(first))) > 1:
            return 2
    return 1


def _has_corner(row: Row, next_row: Row, column: int) -> bool:
    corner = row.cell(column)
    return not corner or (bool(players_in(corner)) and not players_in(next_row.cell(column)))


def _holds_payoffs(row: Row, per_cell: int) -> bool:
    return any(len(payoffs_in(cell)) >= per_cell for cell in reversed(row.cells))


def _heads(row: Row, columns: list[int]) -> bool:
    """Whether a row just above the payoffs is their labels, not a title or a player's name."""
    used = filled(row)
    return len(used) > 1 or (len(columns) == 2 and used == columns[1:])


def _check_one_table(grid: Grid, body: list[Row]) -> None:
    for row in body:
        if not _holds_payoffs(row, 1) and not any(resembles_payoffs(c, 1) for c in row.cells):
            raise InputError(
                f"{grid.place(row)}: {quoted(text_of(row))} has payoffs above and below it but "
                "none of its own. If the game has three players, give a row to each outcome, as "
                "`ludens convert public-goods --to csv` shows. Otherwise keep one table in a file, "
                "and start other lines with '# '."
            )


def _holds_notes(body: list[Row], header: Row, column: int) -> bool:
    """Whether the last column is remarks in words, under no heading or one that says so."""
    cells = [row.cell(column) for row in body if row.cell(column)]
    return (
        len(header.cells) <= column + 1
        and (bool(header.cell(column)) or not header.cells[0] or bool(players_in(header.cells[0])))
        and bool(NOTES_HEADING.fullmatch(header.cell(column)))
        and not any(payoffs_in(cell) or resembles_payoffs(cell, 1) for cell in cells)
        and any(map(str.isalpha, (cell[:3] for cell in cells)))
    )


def _name_beside(body: list[Row], columns: list[int], header: Row | None) -> str | None:
    """The row player's name, if it has a column of its own to the left of the labels."""
    if not header or len(columns) < 3 or header.cell(columns[0]) or header.cell(columns[1]):
        return None
    names = {row.cell(columns[0]) for row in body} - {""}
    return names.pop() if len(names) == 1 and len(body) > 1 else None


def _column_labels(header: Row, columns: list[int], labelled: bool) -> list[Spot]:
    used = filled(header)
    cornerless = used == columns[:-1] and not players_in(header.cell(columns[0]))
    skipped = labelled and not cornerless
    return [(header, column) for column in used if column > columns[0] or not skipped]
