"""A directed graph of who endorses whom, from a file, a list of links or a NetworkX graph."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import islice, repeat
from pathlib import Path
from typing import Any

import networkx as nx

from ludens.formats.grid import delimited_grid
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import read_text
from ludens.runtime.limits.markets import MAX_LINKS
from ludens.runtime.names import plain_name

_HEADINGS = (["source", "target"], ["from", "to"], ["endorser", "endorsed"])
_MAX_TITLE_ROWS = 10
_ARROW = re.compile("->|→")


def read_graph(given: Any) -> Any:
    """The graph, with names as text. A link that is repeated counts once."""
    graph = nx.DiGraph()
    if isinstance(given, str | os.PathLike):
        links = _spelt_alike(_in_file(Path(os.path.expanduser(given))))
    else:
        if isinstance(given, nx.Graph):
            graph.add_nodes_from(map(str, given))
            if len(graph) < len(given):
                raise InputError("Two of the graph's nodes are written alike. Rename one.")
            if any(weight != 1 for *_, weight in given.edges(data="weight", default=1)):
                raise InputError("Endorsements have no weights. Pass list(graph.edges()) instead.")
            given = given.to_directed(as_view=True).edges()
        elif isinstance(given, Mapping) or not isinstance(given, Iterable):
            raise InputError(f"Give a file, a list of links or a graph, not {quoted(given)}.")
        links = list(zip(repeat(""), islice(given, MAX_LINKS + 1)))
    if len(links) > MAX_LINKS:
        raise InputError(f"The graph is over the limit of {MAX_LINKS:,} links.")
    for number, (place, link) in enumerate(links, 1):
        current_budget().check()
        several = isinstance(link, Iterable) and not isinstance(link, str)
        ends = [str(end) for end in (link if several else [link])]
        if len(ends) != 2 or not all(ends):
            place = place or f"Link {number}"
            raise InputError(
                f"{place}: a link is two names, endorser first, not {quoted(', '.join(ends))}."
            )
        graph.add_edge(*ends)
    if not graph:
        raise InputError("The graph has no links.")
    return graph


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
                    f"{place}: is {quoted(name)} the same as {quoted(first)}? Spell them alike, or "
                    "less alike."
                )
    return [(place, [meant[end] for end in ends]) for place, ends in links]


def _as_seen(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _in_file(path: Path) -> list[tuple[str, Any]]:
    grid = delimited_grid(read_text(path), str(path))
    rows = [(grid.place(row), _ends(row.cells)) for row in grid.rows if row.cells]
    above: set[str] = set()
    for number, (place, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        titles = [plain_name(cell) for cell in cells]
        if heading := next((pair for pair in _HEADINGS if set(pair) <= set(titles)), None):
            if "weight" in titles:
                raise InputError(f"{place}: endorsements have no weights. Remove that column.")
            columns = [titles.index(title) for title in heading]
            below = [
                (place, [ends[column] for column in columns if column < len(ends)])
                for place, ends in rows[number + 1 :]
            ]
            if any(end in above for _, ends in below for end in ends if end):
                raise InputError(f"{place}: a heading must come before every link.")
            return below
        above.update(cells)
    links = [(place, [cell for cell in cells if cell]) for place, cells in rows]
    if len(links) > 1 and not any(end in links[0][1] for _, ends in links[1:] for end in ends):
        place, first = links[0]
        raise InputError(
            f"{place}: {quoted(', '.join(first))} may be a heading or a link, since nothing in it "
            "comes again. Put the heading from,to above the links."
        )
    return links


def _ends(cells: list[str]) -> list[str]:
    if len(cells) > 1:
        return cells
    if _ARROW.search(cells[0]):
        return [end.strip() for end in _ARROW.split(cells[0])]
    # NetworkX divides names by a space, and ends a link that has no attributes with {}.
    return cells[0].removesuffix("{}").split()
