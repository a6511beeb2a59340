"""The conditions of ``--select``, which keep some rows of a file of data."""

import operator
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ludens.formats.moves import same
from ludens.formats.records import heading
from ludens.games.labels import number_in
from ludens.results.values import abridged
from ludens.runtime.errors import InputError, quoted

SIGN = re.compile(r"[<>!=]=|[<>=]")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPAN = re.compile(r"(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?")
_MAX_CELLS_LISTED = 8

Alike = Callable[[str, str], bool]


@dataclass(frozen=True)
class Condition:
    """That a column has one of some values or ranges, or none of them, or is beyond a number."""

    column: str
    values: Sequence[str]
    sign: str = "="

    @classmethod
    def read(cls, text: object, spelled: Callable[[str], str] = heading) -> "Condition":
        """`spelled` gives a column's name as its reader spells it."""
        sign = SIGN.search(typed := str(text))
        column, wanted = (typed[: sign.start()], typed[sign.end() :]) if sign else ("", "")
        if not (sign and column.strip() and wanted.strip()):
            raise InputError(
                f"Select rows as column=value, not as {quoted(text)}. Lists, ranges and "
                "comparisons work too, as in session=1,2,4, match=5..8, match>4 or session!=3."
            )
        if sign[0] in _ORDERS and number_in(wanted.strip()) is None:
            raise InputError(f"In {quoted(text)}, {sign[0]} must be followed by one number.")
        values = [wanted] if sign[0] in _ORDERS else wanted.split(",")
        return cls(spelled(column), [value.strip() for value in values], sign[0].replace("==", "="))

    def among(self, cells: Collection[str], source: str, alike: Alike = same) -> set[str]:
        """The distinct cells that meet it. A value that none has is taken for a slip."""
        met = set()
        for value in self.values:
            if not (found := {cell for cell in cells if self._meets(cell, value, alike)}):
                raise self._unmet(value, cells, source)
            met |= found
        if self.sign == "!=" and not (met := {*cells} - met):
            raise self._unmet(",".join(self.values), cells, source, "anything but ")
        return met

    def _meets(self, cell: str, value: str, alike: Alike) -> bool:
        if self.sign in _ORDERS:
            bounds = [(self.sign, value)]
        elif cell != value and (span := _SPAN.fullmatch(value)):
            bounds = [(">=", span[1] or cell), ("<=", span[2] or cell)]
        else:
            return alike(cell, value)
        number = number_in(cell)
        return number is not None and all(
            _ORDERS[sign](number, number_in(bound) or 0) for sign, bound in bounds
        )

    def _unmet(self, value: str, cells: Collection[str], source: str, how: str = "") -> InputError:
        how = f"a number {self.sign} " if self.sign in _ORDERS else how
        has = abridged([quoted(cell) for cell in cells if cell], _MAX_CELLS_LISTED) or "blanks"
        return InputError(
            f"No selected row of {source} has {how}{quoted(value)} under {quoted(self.column)}, "
            f"which holds {has}."
        )
