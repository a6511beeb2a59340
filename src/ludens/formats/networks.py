"""Who meets whom: a named shape, an edge file, a list of edges or a NetworkX graph."""

import math
import os
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.cells import identifier
from ludens.formats.grid import Row
from ludens.formats.records import file_grids, heading, only_records
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.files import MAX_EDGES
from ludens.runtime.names import choose, plain_name, split_parameters

# Each shape, and the one parameter that it takes.
SHAPES = {"ring": "reach", "line": "reach", "lattice": "width", "star": None, "complete": None}
_HEADERS = (["source", "target"], ["from", "to"], ["first", "second"])
_TITLE_ROWS = 50

Nodes = NDArray[np.int64]
_Edges = Iterator[tuple[str, Any]]  # Each with its place, for messages.


def adjacency(network: Any, names: Sequence[str]) -> NDArray[np.bool_]:
    """The symmetric matrix of who is linked with whom. Only a loop links a node with itself.

    Example:
        >>> adjacency("line", "abc").astype(int).tolist()
        [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    """
    matrix = np.zeros((len(names), len(names)), bool)
    matrix[links(network, len(names), names)] = True
    return matrix


def links(network: Any, size: int, names: Sequence[str] = ()) -> tuple[Nodes, Nodes]:
    """The two ends of every link, in each direction, sorted and without repeats.

    A node is one of `names`, or a position counted from 0.
    """
    if isinstance(network, str | os.PathLike):
        path = Path(os.path.expanduser(network))
        if isinstance(network, str) and not (os.path.isfile(path) or path.suffix):
            first, second = _shape(network, size)
        else:
            first, second = _linked(_in_file(path, names), size, names)
    else:
        first, second = _linked(_in_object(network), size, names)
    if not len(first):
        raise InputError("The network has no edges.")
    codes = np.concatenate([first * size + second, second * size + first])
    codes.sort()
    return np.divmod(codes[np.append(True, codes[1:] != codes[:-1])], size)


def _shape(text: str, size: int) -> tuple[Nodes, Nodes]:
    name, parameters = split_parameters(text)
    shape = choose("network", name, SHAPES)
    value = math.isqrt(size) if shape == "lattice" else 1
    for key, given in parameters.items():
        if key != SHAPES[shape]:
            takes = f"only {SHAPES[shape]}" if SHAPES[shape] else "no parameter"
            raise InputError(f"The network {shape} takes {takes}, not {quoted(key)}.")
        if not (given.isdecimal() and len(given) < 10 and int(given)):
            raise InputError(f"The {key} must be a whole number from 1, not {quoted(given)}.")
        value = int(given)
    nodes = np.arange(size)
    if shape == "star":
        return np.zeros_like(nodes[1:]), nodes[1:]
    if shape == "lattice":
        if size % value:
            raise InputError(f"{size:,} nodes do not fill rows of {value:,}. Give lattice:width=N.")
        ahead = np.array([nodes - nodes % value + (nodes + 1) % value, (nodes + value) % size])
    else:
        farthest = size - 1 if shape == "line" else size // 2
        reach = farthest if shape == "complete" else min(value, farthest)
        _check_size(size * reach)
        ahead = nodes + np.arange(1, reach + 1)[:, None]
        ahead = ahead if shape == "line" else ahead % size
    kept = (ahead != nodes) & (ahead < size)
    return np.broadcast_to(nodes, ahead.shape)[kept], ahead[kept]


def _check_size(edges: int) -> None:
    if edges > MAX_EDGES:
        raise InputError(f"The network is over the limit of {MAX_EDGES:,} edges.")


def _in_file(path: Path, names: Sequence[str]) -> _Edges:
    grids = file_grids(path)

    def is_title(row: Row) -> bool:
        first = next(iter(" ".join(row.cells).split()), "")
        return not (identifier(first).isdecimal() or {first, row.cell(0)} & {*names})

    # A header comes before every edge.
    headers = [r for g in grids for r in takewhile(is_title, g.rows[:_TITLE_ROWS]) if _ends(r)]
    if records := only_records(grids, headers.__contains__) if headers else None:
        grid, columns, titles = records.grid, _ends(records.header), _titles(records.header)
        weight = titles.index("weight") if "weight" in titles else -1
        for row in records.rows:
            if identifier(row.cell(weight)) not in ("", "1"):
                raise InputError(f"{grid.place(row, weight)}: edges have no weights but 1.")
            yield grid.place(row), [row.cell(column) for column in columns]
        return
    if len(grids) != 1:
        raise InputError(f"{path} needs one sheet with columns headed source and target.")
    rows = [row for row in grids[0].rows if row.cells]
    # pandas heads unnamed columns 0 and 1. Above other positions, that cannot be told from an edge.
    if rows and rows[0].cells == ["", "0", "1"]:
        rows = [Row(row.line, row.cells[1:]) for row in rows[1:]]
    elif rows[1:] and rows[0].cells == ["0", "1"] and not _has_positions(rows[1:], names):
        del rows[0]
    for number, row in enumerate(rows):
        # NetworkX divides nodes by a space, and ends an edge that has no attributes with {}.
        ends = row.cells if len(row.cells) > 1 else row.cells[0].removesuffix("{}").split()
        if number or list(map(heading, ends)) not in _HEADERS or ends[0] in names:
            yield grids[0].place(row), ends


def _has_positions(rows: list[Row], names: Sequence[str]) -> bool:
    return "0" in names or any(identifier(c).isdecimal() for row in rows for c in row.cells)


def _titles(row: Row) -> list[str]:
    return list(map(heading, row.cells))


def _ends(header: Row) -> list[int]:
    """The columns of an edge's ends, or none if the row is no header."""
    titles = _titles(header)
    return next(([*map(titles.index, pair)] for pair in _HEADERS if {*pair} <= {*titles}), [])


def _in_object(network: Any) -> _Edges:
    edges = network.edges() if callable(getattr(network, "edges", None)) else network
    if not isinstance(edges, Iterable) or isinstance(network, Mapping):
        raise InputError(
            f"A network is a name, a file, a list of edges or a graph, not {quoted(network)}."
        )
    return ((f"The network's edge {number}", edge) for number, edge in enumerate(edges, 1))


def _linked(edges: _Edges, size: int, names: Sequence[str]) -> tuple[Nodes, Nodes]:
    plain: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        plain.setdefault(plain_name(name), []).append(position)
    known = {name: position for position, name in enumerate(names)}

    def node(place: str, end: object) -> int:
        text = str(end)
        if text in known and not isinstance(end, Integral):
            return known[text]
        number = text if text.isdecimal() else identifier(text)
        if number.isdecimal() and len(number) < 10 and int(number) < size:
            return int(number)
        if len(alike := plain.get(plain_name(text), [])) == 1:
            return alike[0]
        if number.lstrip("-").isdecimal() or not names:
            raise InputError(f"{place}: positions run from 0 to {size - 1}, not {quoted(end)}.")
        raise InputError(f"{place}: {unknown_name('entrant', text, names)}")

    nodes = array("q")
    for number, (place, edge) in enumerate(edges, 1):
        _check_size(number)
        ends = list(edge) if isinstance(edge, Iterable) and not isinstance(edge, str) else [edge]
        if len(ends) != 2:
            shown = quoted(", ".join(map(str, ends)))
            raise InputError(f"{place}: an edge is two entrants and no more, not {shown}.")
        nodes.extend(node(place, end) for end in ends)
    return np.array(nodes[::2]), np.array(nodes[1::2])
