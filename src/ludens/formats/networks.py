"""Who meets whom: a named shape, an edge file, a list of edges or a NetworkX graph."""

import math
import os
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ludens.formats.cells import identifier
from ludens.formats.edge_lists import read_edges
from ludens.games.numbers import Floats, exact_share
from ludens.results.values import listed
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.files import names_a_file
from ludens.runtime.limits.files import MAX_EDGES
from ludens.runtime.names import choose, plain_name, split_parameters
from ludens.runtime.options import one_or_several

# Each shape, and the parameters that it takes.
SHAPES = {
    "ring": ("size", "reach"),
    "line": ("size", "reach"),
    "lattice": ("size", "width", "neighbours"),
    "star": ("size",),
    "complete": ("size",),
}
DEFAULT_SIZE = 100
_MAX_WEIGHT_RATIO = 1e30
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")

Nodes = NDArray[np.int64]
_Edges = Iterable[tuple[str, Any]]  # Each with its place, for messages.


class Links(NamedTuple):
    """Every link in each direction, sorted. `weights` is empty unless some differ."""

    size: int
    first: Nodes
    second: Nodes
    weights: Floats


@dataclass(frozen=True)
class Shape:
    """A network with a name. A lattice is a torus, whose nodes are numbered row by row."""

    name: str
    size: int
    reach: int = 1
    width: int = 1
    neighbours: int = 4

    @classmethod
    def read(cls, text: str, size: int | None) -> "Shape":
        """Without a `size`, the text gives it or a default does."""
        typed, parameters = split_parameters(text)
        name, values = choose("network", typed, SHAPES), {}
        for key, given in parameters.items():
            key = key.replace("neighbors", "neighbours")
            if key not in SHAPES[name]:
                takes = listed(SHAPES[name])
                raise InputError(f"The network {name} takes only {takes}, not {quoted(key)}.")
            if not (given.isdecimal() and len(given) < 10 and int(given)):
                raise InputError(f"The {key} must be a whole number from 1, not {quoted(given)}.")
            values[key] = int(given)
        size = size or values.get("size") or values.get("width", 0) ** 2 or DEFAULT_SIZE
        _check_nodes(values.setdefault("size", size), size)
        if name == "lattice" and size % (width := values.setdefault("width", math.isqrt(size))):
            raise InputError(f"{size:,} nodes do not fill rows of {width:,}. Give lattice:width=N.")
        if values.get("neighbours", 4) not in (4, 8):
            raise InputError(f"A lattice has 4 or 8 neighbours, not {values['neighbours']:,}.")
        return cls(name, **values)

    @property
    def sides(self) -> tuple[int, int]:
        """A lattice's rows and columns."""
        return self.size // self.width, self.width

    def links(self) -> Links:
        size = self.size
        farthest = size - 1 if self.name == "line" else size // 2
        reach = farthest if self.name == "complete" else min(self.reach, farthest)
        _check_size(size * (self.neighbours // 2 if self.name == "lattice" else reach))
        nodes = np.arange(size)
        if self.name == "star":
            ahead = np.zeros((1, size), np.int64)
        elif self.name == "lattice":
            steps = [(0, 1), (1, 0), (1, 1), (1, -1)][: self.neighbours // 2]
            ahead = np.array([np.roll(nodes.reshape(self.sides), k, (0, 1)).ravel() for k in steps])
        else:
            ahead = nodes + np.arange(1, reach + 1)[:, None]
            ahead = ahead if self.name == "line" else ahead % size
        kept = (ahead != nodes) & (ahead < size)
        ends = _both_ways(np.broadcast_to(nodes, ahead.shape)[kept], ahead[kept], size)
        return Links(size, *ends, np.zeros(0))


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
    if _is_shape(network):
        return Shape.read(network, size).links()[1:3]
    if isinstance(network, str | os.PathLike):
        edges: _Edges = read_edges(Path(os.path.expanduser(network)), ("first", "second"), names)
    else:
        edges = _in_object(network)
    return _both_ways(*_linked(edges, size, names), size)


def population_network(network: Any, size: int | None) -> Shape | Links:
    """A network that introduces its own nodes, whose links may have weights. Loops are dropped.

    Args:
        size: The number of nodes that it must have, if that is known.
    """
    if _is_shape(network):
        return Shape.read(network, size)
    weights = _weighed(_with_weights(network, size))
    nodes = dict.fromkeys(map(_label, getattr(network, "nodes", ())))
    if not nodes:
        nodes = dict.fromkeys(end for ends in weights for end in ends)
        if all(own.isdecimal() and len(own) < 10 for own in nodes):
            nodes = dict.fromkeys(sorted(nodes, key=int))
            if size and len(nodes) < size > max(map(int, nodes), default=0) and "0" in nodes:
                _check_size(size)
                nodes = dict.fromkeys(map(str, range(size))) | nodes
    weights = {ends: own for ends, own in weights.items() if own and ends[0] != ends[1]}
    if not weights:
        raise InputError("The network has no edges.")
    _check_nodes(len(nodes), size or len(nodes))
    places = {node: place for place, node in enumerate(nodes)}
    first, second = np.array([[places[end] for end in ends] for ends in weights]).T
    first, second = np.append(first, second), np.append(second, first)
    if not (degrees := np.bincount(first, minlength=len(nodes))).all():
        alone, advice = [*nodes][degrees.argmin()], ""
        if size and not hasattr(network, "nodes"):
            advice = f" The counts add up to {size:,}, so it needs that many nodes with links."
        name = alone if alone.isdecimal() else quoted(alone)
        raise InputError(f"Node {name} of the network has no neighbour.{advice}")
    order, values = np.lexsort((second, first)), np.tile([*weights.values()], 2)
    if values.max() / _MAX_WEIGHT_RATIO > values.min():
        raise InputError(f"One link weighs over {_MAX_WEIGHT_RATIO:g} times as much as another.")
    # A power of two changes no digit, and keeps products of weights within range.
    if not 1e-9 < values.max() < 1e9:
        values = np.ldexp(values, -math.frexp(values.max())[1])
    return Links(
        len(nodes), first[order], second[order], values[order if np.ptp(values) else order[:0]]
    )


def _with_weights(network: Any, size: int | None) -> _Edges:
    if isinstance(network, str | os.PathLike):
        path, names = Path(os.path.expanduser(network)), () if size else None
        edges = read_edges(path, ("first", "second"), names, weighted=True)
        _check_spelling(edges)
        return edges
    if hasattr(network, "get_edge_data"):
        return _in_object(network.edges(data="weight", default=1))
    return _in_object(network)


def _check_spelling(edges: _Edges) -> None:
    """A slip in typing would otherwise make another node, or another weight, in silence."""
    spelled: dict[str, str] = {}
    for place, cells in edges:
        for end in cells[:2]:
            first = spelled.setdefault(normalize("NFKC", end).casefold().rstrip("."), end)
            if first != end:
                raise InputError(
                    f"{place}: {quoted(end)} and {quoted(first)} may be one node or two. Spell "
                    "them alike, or give them more different names."
                )
        if cells[2:] and _THOUSANDS.fullmatch(cells[2]):
            raise InputError(f"{place}: write the weight {quoted(cells[2])} without a comma.")


def _weighed(edges: _Edges) -> dict[tuple[str, str], float]:
    """The weight of each link, which is 1 unless a third entry gives it."""
    weights: dict[tuple[str, str], float] = {}
    for number, (place, edge) in enumerate(edges, 1):
        _check_size(number)
        parts = [*edge] if isinstance(edge, str) and len(edge) == 2 else one_or_several(edge)
        if len(parts) not in (2, 3) or "" in (ends := sorted(map(_label, parts[:2]))):
            shown = quoted(", ".join(map(str, parts)))
            raise InputError(f"{place}: an edge is two nodes and perhaps a weight, not {shown}.")
        try:
            weight = float(exact_share(parts[2])) if parts[2:] else 1.0
        except (InputError, OverflowError):
            weight = -1
        if weight < 0:
            raise InputError(f"{place}: a weight is a number from 0 up, not {quoted(parts[2])}.")
        if weights.setdefault((ends[0], ends[1]), weight) != weight:
            raise InputError(
                f"{place}: this link was given earlier with another weight. Links go both ways, so "
                "list each once."
            )
    return weights


def _label(node: object) -> str:
    return text if (text := str(node)).isdecimal() else identifier(text)


def _is_shape(network: Any) -> bool:
    if not isinstance(network, str):
        return False
    return not (names_a_file(path := Path(os.path.expanduser(network))) or path.suffix)


def _both_ways(first: Nodes, second: Nodes, size: int) -> tuple[Nodes, Nodes]:
    if not len(first):
        raise InputError("The network has no edges.")
    codes = np.concatenate([first * size + second, second * size + first])
    codes.sort()
    return np.divmod(codes[np.append(True, codes[1:] != codes[:-1])], size)


def _check_nodes(nodes: int, size: int) -> None:
    if nodes != size:
        raise InputError(f"The network has {nodes:,} nodes for {size:,} individuals.")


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
            raise InputError(
                f"{place}: an edge must name exactly two entrants, but this has {shown}."
            )
        nodes.extend(node(place, end) for end in ends)
    return np.array(nodes[::2]), np.array(nodes[1::2])
