"""Who meets whom: a named shape, an edge file, a list of edges or a NetworkX graph."""

import math
import os
from array import array
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.cells import identifier
from ludens.formats.edge_lists import read_edges
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.files import names_a_file
from ludens.runtime.limits.files import MAX_EDGES
from ludens.runtime.names import choose, plain_name, split_parameters
from ludens.runtime.options import one_or_several

# Each shape, and the one parameter that it takes.
SHAPES = {"ring": "reach", "line": "reach", "lattice": "width", "star": None, "complete": None}

Nodes = NDArray[np.int64]
_Edges = Iterable[tuple[str, Any]]  # Each with its place, for messages.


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
        if isinstance(network, str) and not (names_a_file(path) or path.suffix):
            first, second = _shape(network, size)
        else:
            first, second = _linked(read_edges(path, ("first", "second"), names), size, names)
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
        ends = one_or_several(edge)
        if len(ends) != 2:
            shown = quoted(", ".join(map(str, ends)))
            raise InputError(f"{place}: an edge is two entrants and no more, not {shown}.")
        nodes.extend(node(place, end) for end in ends)
    return np.array(nodes[::2]), np.array(nodes[1::2])
