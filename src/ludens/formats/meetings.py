"""Whose choice a cell is, in a file that has a column for each role."""

from collections import defaultdict
from collections.abc import Sequence

from ludens.formats.experiments import NamedColumns
from ludens.formats.grid import Row
from ludens.formats.moves import Moves
from ludens.runtime.errors import InputError


class Meetings:
    """An export has a row for each member of a group, and may repeat a choice in all of them.

    Args:
        kept: The rows that were selected.
        columns: Those that hold choices.
    """

    def __init__(self, table: NamedColumns, kept: Sequence[Row], columns: Sequence[int]) -> None:
        self._table, self._kept = table, {row.line for row in kept}
        # z-Tree has no text, so its roles are numbers. With a 0 among them, 1 would be in doubt.
        self._are_numbered = table.part and all(table.cell(r, "role") != "0" for r in table.rows)
        self._groups = defaultdict[tuple[str, ...], list[Row]](list)
        self._shared = {own for own in columns if table.headings[own] in table.of_groups}
        if table.part and table.has("group") and (self._shared or len(columns) > 1):
            for row in table.rows:
                self._groups[self._key(row)].append(row)
        groups = self._groups.values()
        if len(columns) > 1 and all(_agree(rows, columns) for rows in groups):
            self._shared = {*columns}

    def _key(self, row: Row) -> tuple[str, ...]:
        names = "session", self._table.part, "round", "group"
        return tuple(self._table.cell(row, name) for name in names)

    def role_in(self, row: Row, moves: Moves) -> str:
        """The row's cell for the role, with a name in place of an export's number."""
        cell = self._table.cell(row, "role")
        numbered = enumerate(moves.roles if self._are_numbered else (), 1)
        return next((name for number, name in numbered if cell == str(number)), cell)

    def chooser(self, row: Row, column: int, role: str, moves: Moves) -> Row | None:
        """Who made this column's choice in the row's group, or None if that person has no row."""
        group = self._groups[self._key(row)] if self._groups else [row]
        role = moves.role_named(role)
        if role and (own := moves.role_named(self.role_in(row, moves))):
            if own == role:
                return row
            others = (mate for mate in group if mate is not row)
            named = ((mate, moves.role_named(self.role_in(mate, moves))) for mate in others)
            return next((mate for mate, theirs in named if theirs == role), None)
        members = [mate for mate in group if mate.line in self._kept]
        if self._groups and column in self._shared:
            return members[min(moves.roles.index(role) if role else 0, len(members) - 1)]
        if role and moves.tree and len(members) > 1 and self._table.part.startswith("ztree"):
            raise InputError(
                "z-Tree writes 0 for a choice that a subject did not make, so say which variable "
                "holds the role, 1 or 2, as in --column role=Type."
            )
        return next((mate for mate in (row, *group) if mate.cell(column)), row)


def _agree(rows: Sequence[Row], columns: Sequence[int]) -> bool:
    return all(row.cell(own) == rows[0].cell(own) for row in rows for own in columns)
