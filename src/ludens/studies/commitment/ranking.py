"""Ranking systems (Altman and Tennenholtz 2005): from endorsements to an order on the endorsers.

Links have no weights, a repeated link counts once, and a member may endorse itself. A file with the
heading ``from,to`` may also have a title and other columns. In a file, names of three letters or
more that differ only in case or in a final full stop are refused as likely misprints.
"""

import os
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby, islice, repeat
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from scipy.sparse import csgraph, csr_array

from ludens.equilibria.linear.lifting import SquareSystem
from ludens.formats.edge_lists import read_edges
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.markets import MAX_LINKS, MAX_PAGERANK_NODES
from ludens.runtime.options import one_or_several
from ludens.verbs import args, verb


def _read_graph(given: Any) -> tuple[list[str], Any]:
    """The names as text, and the adjacency matrix. A link that is repeated counts once."""
    nodes: dict[str, int] = {}
    if isinstance(given, str | os.PathLike):
        links = _spelt_alike(read_edges(Path(os.path.expanduser(given)), ("endorser", "endorsed")))
    else:
        if (networkx := sys.modules.get("networkx")) and isinstance(given, networkx.Graph):
            nodes = {str(node): number for number, node in enumerate(given)}
            if len(nodes) < len(given):
                raise InputError("Two of the graph's nodes are written alike. Rename one.")
            if any(weight != 1 for *_, weight in given.edges(data="weight", default=1)):
                raise InputError("Endorsements have no weights. Pass list(graph.edges()) instead.")
            given = given.to_directed(as_view=True).edges()
        elif isinstance(given, Mapping) or not isinstance(given, Iterable):
            raise InputError(f"Give a file, a list of links or a graph, not {quoted(given)}.")
        links = list(zip(repeat(""), islice(given, MAX_LINKS + 1)))
    if len(links) > MAX_LINKS:
        raise InputError(f"The graph is over the limit of {MAX_LINKS:,} links.")
    pairs = set()
    for number, (place, link) in enumerate(links, 1):
        current_budget().check()
        ends = list(map(str, one_or_several(link)))
        if len(ends) != 2 or not all(ends):
            place = place or f"Link {number}"
            raise InputError(
                f"{place}: a link is two names, endorser first, not {quoted(', '.join(ends))}."
            )
        pairs.add(tuple(nodes.setdefault(end, len(nodes)) for end in ends))
    if not nodes:
        raise InputError("The graph has no links.")
    places = np.array([*pairs], dtype=np.int32).reshape(-1, 2).T
    return [*nodes], csr_array((np.ones(len(pairs), np.int64), places), shape=(len(nodes),) * 2)


def _spelt_alike(links: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Each name as it is first spelt, since a stray spelling would silently become a member."""
    firsts: dict[str, str] = {}
    meant: dict[str, str] = {}
    for place, ends in links:
        current_budget().check()
        for name in (end for end in ends if end not in meant):
            seen = _as_seen(name)
            # Short names such as a and A may well be different members.
            key = unicodedata.normalize("NFKC", seen).casefold().rstrip(".")
            first = meant[name] = firsts.setdefault(key if len(key) > 2 else seen, name)
            if _as_seen(first) != seen:
                raise InputError(
                    f"{place}: is {quoted(name)} the same as {quoted(first)}? If so, spell them "
                    "alike; if not, rename one."
                )
    return [(place, [meant[end] for end in ends]) for place, ends in links]


def _as_seen(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


@dataclass(frozen=True, kw_only=True)
class Rankings(Result):
    """Each node's exact score under two ranking systems.

    Attributes:
        pagerank: The stationary distribution of a uniform walk along links, without damping.
        unlinked: Two nodes such that no chain of links leads from the first to the second.
        links: The number of links into each node.
    """

    links: Mapping[str, int] = field(default_factory=dict)
    pagerank: Mapping[str, Fraction] = field(default_factory=dict)
    unlinked: tuple[str, str] | None = None

    @property
    def unavailable(self) -> str | None:
        """Why `pagerank` is empty, if it is."""
        return self._view.unavailable()

    @property
    def orders(self) -> dict[str, list[list[str]]]:
        """For each system, the groups of tied nodes from the top down."""
        return {"pagerank": _tiers(self.pagerank), "links": _tiers(self.links)}


def _tiers(scores: Mapping[str, Any]) -> list[list[str]]:
    ordered = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
    return [list(tier) for _, tier in groupby(ordered, scores.get)]


@verb("studies")
def rank(
    graph: args.Source, *, time_limit: args.TimeLimit = None, **_files: Unpack[args.Files]
) -> Rankings:
    """Rank the members of a graph by their endorsements of one another.

    They are ordered by undamped PageRank, and by counting incoming links.

    Args:
        graph: A file with one link on each line: the endorser, then the endorsed. In Python, also a
            list of pairs or a NetworkX graph.

    Returns:
        `Rankings`, with exact scores in `pagerank` and `links`, and both `orders`.

    Example:
        $ ludens rank examples/endorsements.csv

        >>> rank([("a", "b"), ("a", "c"), ("b", "c"), ("c", "a")]).orders
        {'pagerank': [['a', 'c'], ['b']], 'links': [['c'], ['a', 'b']]}

    References:
        Altman and Tennenholtz (2005).
    """
    result = Rankings(settings={"time_limit": time_limit})
    with limited(time_limit):
        try:
            names, links = _read_graph(graph)
            received = dict(zip(names, links.sum(axis=0).tolist(), strict=True))
            result = replace(result, links=received, unlinked=_unlinked(names, links))
            if not result.unlinked and len(names) <= MAX_PAGERANK_NODES:
                result = replace(result, pagerank=_stationary(names, links.toarray()))
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    return result


def _unlinked(names: list[str], links: Any) -> tuple[str, str] | None:
    beyond, behind = (set(csgraph.breadth_first_order(way, 0)[0]) for way in (links, links.T))
    for node, name in enumerate(names):
        if not (node in beyond and node in behind):
            return (name, names[0]) if node in beyond else (names[0], name)
    return None


def _stationary(names: list[str], links: Any) -> dict[str, Fraction]:
    """Solve for the flow along each of a node's links, whose equations have whole coefficients."""
    if len(names) == 1:  # Its walk stays put even if it has no link.
        return dict.fromkeys(names, Fraction(1))
    degrees = links.sum(axis=1)
    balance = links.T - np.diag(degrees)
    balance[0] = degrees  # One balance follows from the rest; the total of 1 takes its place.
    flows, denominator = SquareSystem(balance).solve([1] + [0] * (len(names) - 1))
    scores = zip(names, flows, degrees.tolist(), strict=True)
    return {node: Fraction(flow * degree, denominator) for node, flow, degree in scores}
