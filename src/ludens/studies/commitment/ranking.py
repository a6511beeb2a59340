"""Ranking systems (Altman and Tennenholtz 2005): from endorsements to an order on the endorsers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby
from typing import Any, Unpack

import networkx as nx
import numpy as np

from ludens.equilibria.linear.lifting import SquareSystem
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.ranking import RankingChart
from ludens.results.values import number_text
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import quoted
from ludens.runtime.limits.markets import MAX_PAGERANK_NODES
from ludens.studies.commitment.endorsements import read_graph
from ludens.verbs import args, verb

_MAX_IN_SENTENCE = 12
_MAX_ROWS = 40


@dataclass(frozen=True, kw_only=True)
class Rankings(Result):
    """Each node's exact score under two ranking systems.

    Attributes:
        pagerank: The stationary distribution of a uniform walk along links, without damping.
        unavailable: Why `pagerank` is empty, if it is.
        links: The number of links into each node.
    """

    links: Mapping[str, int] = field(default_factory=dict)
    pagerank: Mapping[str, Fraction] = field(default_factory=dict)
    unavailable: str | None = None

    @property
    def orders(self) -> dict[str, list[list[str]]]:
        """For each system, the groups of tied nodes from the top down."""
        return {"pagerank": _tiers(self.pagerank), "links": _tiers(self.links)}

    def content(self) -> Mapping[str, Any]:
        return {key: getattr(self, key) for key in ("pagerank", "links", "orders", "unavailable")}

    def heading(self) -> str:
        return "Rankings by endorsement"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = []
        for system, tiers in zip(("PageRank", "Counting links"), self.orders.values(), strict=True):
            if tiers and len(self.links) <= _MAX_IN_SENTENCE:
                order = " > ".join(" = ".join(tier) for tier in tiers)
                blocks.append(Text(f"{system}: {order}", "lead"))
        if self.unavailable:
            blocks.append(Text(self.unavailable, "warning"))
        systems: dict[str, Mapping[str, Any]] = {"PageRank": self.pagerank, "Links in": self.links}
        systems = {title: scores for title, scores in systems.items() if scores}
        top = self._top()
        rows = [[node, *(number_text(own[node]) for own in systems.values())] for node in top]
        more = len(top) < len(self.links)
        note = f"The first {len(top)} of {len(self.links):,}; --json has them all." if more else ""
        return [*blocks, Table("Scores", ["Node", *systems], rows, note=note)] if top else blocks

    def _top(self) -> list[str]:
        return [node for tier in _tiers(self.pagerank or self.links) for node in tier][:_MAX_ROWS]

    def figures(self) -> Sequence[Figure]:
        scores, top = self.pagerank or self.links, self._top()
        chart = RankingChart(
            name="ranking",
            title="The most endorsed",
            measure="PageRank" if self.pagerank else "Links in",
            labels=top,
            values=[float(scores[node]) for node in top],
            margins=[0.0] * len(top),
        )
        return [chart] if top else []


def _tiers(scores: Mapping[str, Any]) -> list[list[str]]:
    ordered = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
    return [list(tier) for _, tier in groupby(ordered, scores.get)]


@verb("mechanisms")
def rank(
    graph: args.Source, *, time_limit: args.TimeLimit = None, **_files: Unpack[args.Files]
) -> Rankings:
    """Rank the members of a graph by their endorsements of one another.

    They are ordered by undamped PageRank, and by counting links.

    Args:
        graph: A file with one link on each line: the endorser, then the endorsed. In Python, also a
            list of pairs or a NetworkX graph.

    Example:
        $ ludens rank links.txt

        >>> rank([("a", "b"), ("a", "c"), ("b", "c"), ("c", "a")]).orders
        {'pagerank': [['a', 'c'], ['b']], 'links': [['c'], ['a', 'b']]}
    """
    result = Rankings(settings={"time_limit": time_limit})
    with limited(time_limit):
        try:
            graph = read_graph(graph)
            result = replace(result, links=dict(graph.in_degree), unavailable=_obstacle(graph))
            if not result.unavailable:
                result = replace(result, pagerank=_stationary(graph))
        except Stopped as stop:
            reason = f"The work ended before PageRank was known: {stop}."
            result = replace(result, stopped=str(stop), unavailable=reason)
    return result


def _obstacle(graph: Any) -> str | None:
    start = next(iter(graph))
    beyond, behind = nx.descendants(graph, start), nx.ancestors(graph, start)
    for node in graph:
        if node != start and not (node in beyond and node in behind):
            first, second = (node, start) if node in beyond else (start, node)
            return (
                "Undamped PageRank needs a strongly connected graph, and no chain of links leads "
                f"from {quoted(first)} to {quoted(second)}. A walk along links would get stuck, "
                "or leave some nodes for good, whatever their endorsements."
            )
    if len(graph) > MAX_PAGERANK_NODES:
        return f"Exact PageRank takes at most {MAX_PAGERANK_NODES:,} nodes, not {len(graph):,}."
    return None


def _stationary(graph: Any) -> dict[str, Fraction]:
    """Solve for the flow along each of a node's links, whose equations have whole coefficients."""
    if len(graph) == 1:  # Its walk stays put even if it has no link.
        return dict.fromkeys(graph, Fraction(1))
    links = nx.to_numpy_array(graph, dtype=np.int64)
    degrees = links.sum(axis=1)
    balance = links.T - np.diag(degrees)
    balance[0] = degrees  # One balance follows from the rest; the total of 1 takes its place.
    flows, denominator = SquareSystem(balance).solve([1] + [0] * (len(graph) - 1))
    scores = zip(graph, flows, degrees.tolist(), strict=True)
    return {node: Fraction(flow * degree, denominator) for node, flow, degree in scores}
