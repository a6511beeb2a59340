"""Estimates for several treatments side by side, as a paper sets them."""

import csv
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO

from ludens.formats.cells import escaped
from ludens.people.tabulated import ERROR_HEADING
from ludens.results import Block, Table
from ludens.results.base import Displayable
from ludens.views import View


@dataclass(frozen=True, kw_only=True)
class Column:
    """One treatment or model. Whatever is None or missing is left blank.

    Attributes:
        errors: The standard errors, under the names of the estimates.
        in_any_unit: The estimates that may be of any size, and so keep three significant digits.
        totals: Further rows for the foot of the table, such as ``{"Sessions": 6, "AIC": 81.2}``.
    """

    estimates: Mapping[str, float | None]
    errors: Mapping[str, float | None]
    subjects: int | None
    observations: int | None
    log_likelihood: float | None
    in_any_unit: Sequence[str] = ()
    totals: Mapping[str, float | None] = field(default_factory=dict)

    def foot(self) -> dict[str, float | None]:
        return {
            "Subjects": self.subjects,
            "Observations": self.observations,
            "Log likelihood": self.log_likelihood,
            **self.totals,
        }


@dataclass(frozen=True)
class PaperTable(Displayable):
    """`columns` are by heading. The `note` says how the standard errors were found."""

    title: str
    columns: Mapping[str, Column]
    note: str = ""

    @property
    def parameters(self) -> list[str]:
        return _names([column.estimates for column in self.columns.values()])

    @property
    def totals(self) -> list[str]:
        feet = [column.foot() for column in self.columns.values()]
        return [name for name in _names(feet) if any(own.get(name) is not None for own in feet)]

    def to_csv(self) -> str:
        """Errors get columns of their own, since a spreadsheet reads (0.05) as a negative."""
        columns = self.columns.values()
        headings = [name + end for name in self.columns for end in ("", ERROR_HEADING)]
        rows = [
            (name, [cell for c in columns for cell in (c.estimates.get(name), c.errors.get(name))])
            for name in self.parameters
        ]
        rows += [
            (name, [cell for c in columns for cell in (c.foot().get(name), None)])
            for name in self.totals
        ]
        text = StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["Parameter", *(escaped(own, formulas=True) for own in headings)])
        writer.writerows([escaped(name, formulas=True), *cells] for name, cells in rows)
        return text.getvalue()


class PaperTableView(View[PaperTable]):
    def heading(self) -> str:
        return self.shown.title

    def describe(self) -> Sequence[Block]:
        table, rows, note = self.shown, [], self.shown.note
        columns = table.columns.values()
        for name in table.parameters:
            places = decimals([own.estimates[name] for own in columns if name in own.in_any_unit])
            rows.append([name, *(_cell(own.estimates.get(name), places) for own in columns)])
            errors = [_cell(own.errors.get(name), places) for own in columns]
            if any(errors):
                rows.append(["", *(error and f"({error})" for error in errors)])
                note = f"Standard errors are in parentheses. {table.note}".strip()
        for name in table.totals:
            rows.append([name, *(_cell(own.foot().get(name), 2) for own in columns)])
        return [Table("", ["", *table.columns], rows, note=note, foot=len(table.totals))]


def decimals(values: Sequence[float | None]) -> int:
    """At least three, and enough for three significant digits of the greatest value."""
    greatest = max((abs(own) for own in values if own), default=1.0)
    return max(3, 2 - math.floor(math.log10(greatest)))


def _names(mappings: Sequence[Mapping[str, object]]) -> list[str]:
    """A name that only a later column has goes before the one that follows it there."""
    names: list[str] = []
    for own in mappings:
        place = len(names)
        for name in reversed([*own]):
            if name not in names:
                names.insert(place, name)
            place = names.index(name)
    return names


def _cell(value: float | None, places: int) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:z,.{places}f}"
