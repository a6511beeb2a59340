"""A table with a row for each outcome, which holds a game of any number of players.

Its header names the players, then says ``Payoff to NAME`` for each of them.
"""

import re
from typing import Any

from ludens.formats.amounts import amounts_at
from ludens.formats.cells import label_in, payoffs_in
from ludens.formats.grid import Grid, Row
from ludens.formats.layout import NOTES_HEADING, Layout, captions, filled
from ludens.formats.layout_checks import check_comments
from ludens.games.labelled import in_table_order
from ludens.runtime.errors import InputError

PAYOFF_TO = "Payoff to "
# R and Stata put points and underscores for the spaces in a column's name.
_PAYOFF_TO = re.compile(r"(?ai)payoff[ _.]to[ _.]")


def is_outcome_header(row: Row) -> bool:
    """Whether a row is players' names and as many payoff headings."""
    return (
        ("y" in (text := "".join(row.cells)) or "Y" in text)  # Far quicker than the pattern.
        and bool(_PAYOFF_TO.search(text))
        and bool(_columns(row))
        and all(len(payoffs_in(cell)) < 2 for cell in row.cells)
    )


def _columns(header: Row) -> list[int]:
    """The players' columns and then the payoffs', or none if the row is not such a header."""
    columns = filled(header)
    if len(columns) % 2 and NOTES_HEADING.fullmatch(header.cells[-1]):
        del columns[-1]
    half, odd = divmod(len(columns), 2)
    names = list(map(label_in, header.cells))
    # Without its spaces, the heading counts only beside the player whom it names.
    paying = [
        bool(found and (found[0].count(" ") == 2 or found.string[found.end() :] in names))
        for found in map(_PAYOFF_TO.match, names)
    ]
    for order in columns, sorted(columns, key=paying.__getitem__):
        if not odd and all(paying[column] for column in order[half:]):
            return order
    return []


def check_not_outcomes(layout: Layout) -> None:
    """Refuse a payoff heading, or first columns that run through every combination of actions."""
    grid = layout.grid
    for row, column in [] if layout.marked else layout.across:
        if row.cells[column].startswith(PAYOFF_TO):
            raise InputError(
                f"{grid.place(row)}: a list of outcomes has a column for each player, "
                f"a column '{PAYOFF_TO}NAME' for each, and no others."
            )
    width = max(len(row.cells) for row in grid.rows)
    full = [row for row in grid.rows if len(row.cells) == width]
    if width < 3 or not all(full[0].cells) or payoffs_in(full[0].cells[1]):
        return
    for rows in full[1:], full:
        size = 1
        for count in range(1, width):
            size *= (actions := len({row.cells[count - 1] for row in rows}))
            if actions < 2 or size > len(rows):
                break
            if 2 * count >= width and len({tuple(row.cells[:count]) for row in rows}) == len(rows):
                raise InputError(
                    f"{grid.place(full[0])}: this looks like a row for each outcome. Head its "
                    f"columns with the {count} players' names and then '{PAYOFF_TO}NAME' for each, "
                    "with one number in a cell. If it is a matrix, label its rows."
                )


def read_outcome_list(grid: Grid, start: int, payoffs: Any) -> Any:
    """The game whose header is the grid's row at `start`. Rows may come in any order.

    Args:
        payoffs: `Numbers`, or `Formulas` if there are letters.
    """
    header = grid.rows[start]
    columns = _columns(header)
    count = len(columns) // 2
    players = [label_in(header.cells[column]) for column in columns[:count]]
    paid = {label_in(header.cells[column])[len(PAYOFF_TO) :]: column for column in columns[count:]}
    if sorted(paid) != sorted(players) or not all(map(str.strip, players)):
        raise InputError(
            f"{grid.place(header)}: the header needs a different name for each player, "
            f"then '{PAYOFF_TO}NAME' for each of those names."
        )
    above = [row for row in grid.rows[:start] if row.cells]
    rows = [row for row in grid.rows[start + 1 :] if row.cells]
    blank = {row.line for row in grid.rows if not row.cells}
    has_note = len(rows) > 1 and len(filled(rows[-1])) == 1 and rows[-1].line - 1 in blank
    text = captions(grid, above, [rows.pop()] if has_note else [])
    if not rows:
        raise InputError(f"{grid.place(header)}: no outcomes follow the header.")

    # R and pandas number the rows in a first column that has no heading.
    known = {0, *filled(header)}
    outcomes: dict[tuple[str, ...], Row] = {}
    for row in rows:
        cell = tuple(label_in(row.cell(column)) for column in columns[:count])
        if not {*columns} <= {*filled(row)} <= known or not all(map(str.strip, cell)):
            raise InputError(
                f"{grid.place(row)}: the row needs an action and a payoff for each player, "
                "and nothing else. Is the file cut short?"
            )
        if outcomes.setdefault(cell, row) is not row:
            raise InputError(f"{grid.place(row)}: these actions repeat line {outcomes[cell].line}.")
    check_comments(grid, len(rows[0].cells), count)
    actions, rows = in_table_order(outcomes, grid.source)
    spots = [(row, paid[player]) for player in players for row in rows]
    texts = amounts_at(grid, spots, "payoff")
    values, denominator = payoffs.read(texts, lambda position: grid.place(*spots[position]))
    tables = values.reshape(count, *map(len, actions))
    return payoffs.game(tables, denominator, actions=actions, players=players, **text)
