"""Roads and trips, from files, typed text, rows, data frames and NetworkX graphs."""

import difflib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

from ludens.formats.amounts import amounts_at, check_points
from ludens.formats.cells import identifier, label_in
from ludens.formats.grid import Grid, Row, delimited_grid
from ludens.formats.records import Records, file_grids, only_records
from ludens.games.numbers import exact
from ludens.games.road_costs import read_cost
from ludens.games.roads import ARROW, Road, RoadNetwork, Trip
from ludens.games.validation import is_frame, is_list, located
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import names_a_file
from ludens.runtime.limits import Limit
from ludens.runtime.limits.markets import MAX_DRIVERS, MAX_ROADS, MAX_TRAFFIC, MAX_TRIPS
from ludens.runtime.options import one_or_several, whole_number

_ENDS = {
    **dict.fromkeys(["from", "source", "origin", "start", "o"], "from"),
    **dict.fromkeys(["to", "target", "destination", "end", "d"], "to"),
}
_BOTH_WAYS = {
    **dict.fromkeys(["yes", "y", "true", "1", "x", "both"], True),
    **dict.fromkeys(["no", "n", "false", "0"], False),
}
_INNER_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])")
_NUMERAL = re.compile(r"[0-9][0-9.,]*")


@dataclass(frozen=True)
class _Layout:
    """A kind of table: its columns in their usual order, and what else each may be called."""

    what: str
    columns: tuple[str, ...]
    titles: Mapping[str, str]
    most: Limit

    def column(self, cell: str) -> str | None:
        """The column that a heading names, whatever its case, punctuation or unit in brackets."""
        return self.titles.get(_plain(cell))

    def is_header(self, row: Row) -> bool:
        return {*self.columns[:3]} <= {*map(self.column, row.cells)}


_ROADS = _Layout(
    "network",
    ("from", "to", "cost", "name", "two-way"),
    {
        **_ENDS,
        **dict.fromkeys(["cost", "latency", "delay", "time", "traveltime", "costfunction"], "cost"),
        **dict.fromkeys(["name", "road", "roadname"], "name"),
        **dict.fromkeys(["twoway", "bothways", "bidirectional"], "two-way"),
        "oneway": "one-way",
    },
    MAX_ROADS,
)
_SIZES = ["trips", "travellers", "travelers", "drivers", "players", "demand", "flow", "size"]
_TRIPS = _Layout(
    "trips", ("from", "to", "trips"), {**_ENDS, **dict.fromkeys(_SIZES, "trips")}, MAX_TRIPS
)


def road_network(
    network: Any,
    trips: Any,
    *,
    whole: bool = False,
    active: int | None = None,
    bound: int | None = None,
    splittable: bool = False,
    title: str = "",
) -> RoadNetwork:
    """The game that these options of `congest` describe."""
    if active is not None:
        active = whole_number("The number of active players", active, 1)
        MAX_DRIVERS.require(active, "A continuum of drivers may be any size.")
    if bound is not None:
        bound = whole_number("The bound", bound, 1)
    if whole and splittable:
        raise InputError("A player's load is either whole or splittable. Give one of the two.")
    roads, sizes = _roads(network), _trips(trips)
    if (active or bound) and len(sizes) > 1:
        raise InputError(
            "--active and --bound count the players of a single trip. With several trips, give "
            "--whole or --splittable, and each traveller is a player."
        )
    if None in sizes.values() and not (active or bound):
        raise InputError("Say how many travellers make each trip, as in --trips A,B,4000.")
    made = tuple(
        Trip(*ends, size or Fraction(active or bound or 0)) for ends, size in sizes.items()
    )
    load = Fraction(1) if whole or splittable or bound else None
    if active:
        load = made[0].size / active
    counted = bool(active) or None not in sizes.values()
    return RoadNetwork(roads, made, load, bool(splittable), bound, counted, str(title))


def _roads(source: Any) -> tuple[Road, ...]:
    if hasattr(source, "is_directed"):
        source = _graph_rows(source)
    records, columns = _table(source, _ROADS)
    grid, roads = records.grid, []
    _refuse_near_misses(records, columns)
    _refuse_respellings(records, columns)
    for row in records.rows:
        with located(grid.place(row, columns["cost"])):
            cost = read_cost(_with_points(row.cell(columns["cost"]), grid))
        with located(grid.place(row)):
            start, end = _ends(row, columns)
            name = label_in(row.cell(columns.get("name", -1)))
            if ARROW.search(f"{start} {end} {name}"):
                raise InputError("a name cannot have an arrow in it, since arrows spell routes.")
            roads.append(Road(start, end, cost, name))
            if _is_two_way(row, columns):
                roads.append(Road(end, start, cost, name))
    numerals = [(r, n) for r in records.rows for n in _NUMERAL.findall(r.cell(columns["cost"]))]
    if grid.delimiter == ";":
        check_points(grid, [own for _, own in numerals], lambda at: grid.place(numerals[at][0]))
    return tuple(_told_apart(roads))


def _graph_rows(graph: Any) -> Iterator[dict[str, Any]]:
    for start, end, data in graph.edges(data=True):
        if "cost" not in data:
            raise InputError(
                f"The edge from {quoted(start)} to {quoted(end)} has no attribute named cost."
            )
        own = {key: data.get(key) for key in ("cost", "name")}
        yield {"from": start, "to": end, **own, "two-way": not graph.is_directed()}


def _refuse_near_misses(records: Records, columns: Mapping[str, int]) -> None:
    """Passing over a column about directions would silently change the answer."""
    known = ["twoway", "oneway", "bothways", "direction", "undirected"]
    for position, cell in enumerate(records.header.cells):
        if position not in columns.values() and difflib.get_close_matches(
            _plain(cell), known, 1, 0.8
        ):
            raise InputError(
                f"{records.grid.place(records.header, position)}: does {quoted(cell)} say which "
                "roads go both ways? If so head it two-way, with yes or no. If not, delete it."
            )


def _refuse_respellings(records: Records, columns: Mapping[str, int]) -> None:
    """A slip would silently make a second place. Single letters may differ by case on purpose."""
    spellings: dict[str, str] = {}
    for row in records.rows:
        with located(records.grid.place(row)):
            for place in _ends(row, columns):
                plain = unicodedata.normalize("NFKC", place).rstrip(".")
                first = spellings.setdefault(plain.casefold() if plain[1:] else plain, place)
                if first != place:
                    raise InputError(
                        f"is {quoted(place)} the same place as {quoted(first)}? If so spell it "
                        "the same, and otherwise give it another name."
                    )


def _is_two_way(row: Row, columns: Mapping[str, int]) -> bool:
    title = "two-way" if "two-way" in columns else "one-way"
    if not (said := identifier(row.cell(columns.get(title, -1))).casefold()):
        return False
    if said not in _BOTH_WAYS:
        raise InputError(f"under {title}, write yes or no, not {quoted(said)}.")
    return _BOTH_WAYS[said] == (title == "two-way")


def _with_points(cell: str, grid: Grid) -> str:
    """A formula with decimal points. Commas also part the arguments of min and max."""
    text = label_in(cell)
    if ";" in text:
        return _INNER_COMMA.sub(".", text).replace(";", ",")
    has_list = re.search(r"(?i)min|max", text)
    if _INNER_COMMA.search(text) and (
        grid.delimiter == ";" if has_list else _THOUSANDS.search(text)
    ):
        raise InputError(
            f"a comma in {quoted(text)} has two readings. Write decimals with a point, thousands "
            "with no separator, and a space after a comma in min or max."
        )
    return text if has_list else _INNER_COMMA.sub(".", text)


def _told_apart(roads: Sequence[Road]) -> Iterator[Road]:
    """With numbers for roads that have the same ends, unless their names differ."""
    between = Counter((road.start, road.end) for road in roads)
    labels, seen = Counter(road.label for road in roads), Counter[tuple[str, str]]()
    taken = set(labels)
    for road in roads:
        ends = road.start, road.end
        seen[ends] += 1
        if between[ends] > 1 and (not road.name or labels[road.label] > 1):
            road = replace(road, name=f"{road.name or 'road'} {seen[ends]}")
            if road.label in taken:
                raise InputError(f"Two roads are called {quoted(road.label)}. Rename one.")
        yield road


def _trips(given: Any) -> dict[tuple[str, str], Fraction | None]:
    """The travellers between each pair of places, or None if their number is left out."""
    if given is None:
        raise InputError("Say who travels, as in --trips A,B,4000 for 4,000 drivers from A to B.")
    sizes: dict[tuple[str, str], Any] = defaultdict(Fraction)
    for source in _trip_sources(given):
        records, columns = _table(source, _TRIPS)
        grid, column = records.grid, columns["trips"]
        if len(records.rows) == 1 and not records.rows[0].cell(column) and not _is_file(source):
            with located("The trip"):
                sizes[_ends(records.rows[0], columns)] = None
            continue
        amounts = amounts_at(grid, [(row, column) for row in records.rows], "number of travellers")
        for row, amount in zip(records.rows, amounts, strict=True):
            with located(grid.place(row)):
                ends, size = _ends(row, columns), exact(amount)
                if size < 0 or 0 < size * MAX_TRAFFIC < 1:
                    raise InputError(f"a trip cannot have {quoted(amount)} travellers.")
                MAX_TRAFFIC.require(int(size))
            # A full table of trips has zeros, and those who stay where they are use no road.
            if size and ends[0] != ends[1]:
                sizes[ends] = (sizes[ends] or 0) + size
    if not (sizes := {ends: size for ends, size in sizes.items() if ends[0] != ends[1]}):
        raise InputError("Nobody travels. A trip needs two different places, and some travellers.")
    return sizes


def _trip_sources(given: Any) -> Iterator[Any]:
    """Tables of trips: each file and data frame, and the rows that were typed or listed."""
    if isinstance(given, Mapping) and all(map(is_list, given)):
        given = [(*ends, size) for ends, size in given.items()]
    entries = [given] if is_frame(given) else one_or_several(given)
    if entries and not any(map(_is_trip, entries)) and not isinstance(given, str):
        entries = [entries] if len(entries) > 1 else entries
    rows = []
    for entry in entries:
        if isinstance(entry, str) and not _is_file(entry):
            rows.append(_typed_trip(entry))
        elif is_frame(entry) or _is_file(entry):
            yield entry
        else:
            rows.append(entry)
    if rows:
        yield rows


def _is_trip(entry: Any) -> bool:
    """Whether it is more than one cell of a trip."""
    if isinstance(entry, str):
        return "," in entry or _is_file(entry)
    return isinstance(entry, Iterable | os.PathLike) or is_frame(entry)


def _typed_trip(text: str) -> list[str]:
    rows = delimited_grid(text, "The trip", delimiter=",").rows
    if len(rows) != 1 or len(rows[0].cells) not in (2, 3):
        raise InputError(
            f"{quoted(text)} is not a trip or a file of trips. Write a trip as A,B,4000, with no "
            "spaces, and no comma in the number."
        )
    return rows[0].cells


def _is_file(source: Any) -> bool:
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    return names_a_file(source) or ("," not in source and Path(source).suffix[1:].isalpha())


def _table(source: Any, layout: _Layout) -> tuple[Records, dict[str, int]]:
    """The rows of a table, and the position of each known column."""
    if isinstance(source, str | os.PathLike):
        name, grids = str(source), file_grids(Path(os.path.expanduser(source)))
    else:
        name, grids = f"The {layout.what}", [_grid(source, layout)]
    if not (records := only_records(grids, layout.is_header)):
        raise InputError(f"{name} needs columns headed {', '.join(layout.columns[:3])}.")
    if not records.rows:
        raise InputError(f"{name} has no rows under its header.")
    layout.most.require(len(records.rows))
    columns: dict[str, int] = {}
    for position, title in enumerate(map(layout.column, records.header.cells)):
        if title and columns.setdefault(title, position) != position:
            first, second = (records.header.cells[own] for own in (columns[title], position))
            raise InputError(
                f"{records.grid.place(records.header)}: {quoted(first)} and {quoted(second)} both "
                f"mean {title}. Rename or delete one."
            )
    return records, columns


def _grid(source: Any, layout: _Layout) -> Grid:
    """Python's rows as if they were the lines of a file, under a header on line 0."""
    header: Sequence[Any] = layout.columns
    if is_frame(source):
        header = list(source.columns)
        source = zip(*(source[title] for title in header), strict=True)
    elif isinstance(source, Mapping):
        source = [(*ends, own) if is_list(ends) else None for ends, own in source.items()]
    rows: Any = list(islice(source, layout.most + 1)) if isinstance(source, Iterable) else [None]
    if rows and all(isinstance(row, Mapping) for row in rows):
        header = list({key: None for row in rows for key in row})
        rows = [[row.get(key) for key in header] for row in rows]
    if not all(map(is_list, rows)):
        raise InputError(
            f"Give the {layout.what} as a file, a data frame, or a list of rows with "
            f"{', '.join(layout.columns[:3])}."
        )
    lines = [Row.of(line, list(map(_cell, row))) for line, row in enumerate([header, *rows])]
    return Grid(f"The {layout.what}", lines)


def _cell(value: Any) -> str:
    if callable(value):
        raise InputError("A road's cost is a formula such as 'sqrt(x)', not a Python function.")
    missing = value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>"))
    return "" if missing else str(value)


def _ends(row: Row, columns: Mapping[str, int]) -> tuple[str, str]:
    start, end = (identifier(label_in(row.cell(columns[title]))) for title in ("from", "to"))
    if not (start and end):
        raise InputError(f"the place under {'to' if start else 'from'} is missing.")
    return start, end


def _plain(cell: str) -> str:
    return "".join(re.findall(r"[^\W_]+", re.split(r"[(\[]", cell.casefold())[0]))
