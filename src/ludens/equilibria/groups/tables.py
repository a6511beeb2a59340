"""The symmetric equilibria of a table, whose like players are found in it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from ludens.equilibria.groups.counted import GroupDetails, gap_in, searched
from ludens.equilibria.nash import nash_equilibria
from ludens.equilibria.records import assessed, is_same
from ludens.equilibria.refinements import tag_equilibria
from ludens.games import NormalForm
from ludens.games.counts import TableByCounts
from ludens.results import Solution
from ludens.runtime.errors import InputError

UNLIKE = (
    "This game has no interchangeable players: swapping any two of them changes the payoffs. "
    "Leave out --symmetric."
)


def symmetric_in_table(
    game: NormalForm, method: str = "auto", tolerance: float | None = None, symmetric: bool = True
) -> Solution[GroupDetails]:
    """With two players, the extreme symmetric equilibria are the symmetric extreme ones."""
    counted = TableByCounts(game)
    if max(counted.sizes) < 2:
        raise InputError(UNLIKE)
    if len(game.players) > 2 and method == "auto":
        search, stopped = searched(counted)
        found = [assessed(game, counted.lifted(own)) for own in search.found]
        complete = search.complete and not stopped
        details = GroupDetails(
            groups=counted.members,
            all_symmetric=complete,
            all_symmetric_pure=search.all_pure,
            continuum=search.continuum,
        )
        return Solution(
            game=game,
            concept="nash",
            equilibria=tag_equilibria(game, found, False),
            complete=complete,
            method="counts",
            gap=gap_in(search),
            details=details,
            stopped=stopped,
        )
    every, kept = nash_equilibria(game, method, tolerance), []
    for place, each in enumerate(every.equilibria):
        pairs = zip(each.strategies, counted.orders, strict=True)
        if plays_alike([[[own[k] for k in order]] for own, order in pairs], counted.members):
            kept.append(place)
    parts = every.details.components
    sets = None if parts is None else [own for part in parts for own in part.segments]
    segments = segments_among(sets, kept) if len(game.players) == 2 else ()
    details = GroupDetails(
        groups=counted.members,
        all_symmetric=every.complete,
        all_symmetric_pure=every.complete,
        continuum=bool(segments),
        segments=segments,
    )
    solution: Solution[Any] = every
    return replace(solution, equilibria=tuple(every.equilibria[k] for k in kept), details=details)


def plays_alike(profile: Sequence[Any], groups: Sequence[Sequence[int]]) -> bool:
    return all(is_same(profile[own[0]], profile[other]) for own in groups for other in own[1:])


def segments_among(
    segments: Sequence[Sequence[int]] | None, kept: Sequence[int]
) -> tuple[tuple[int, ...], ...] | None:
    """What is left of the segments, by the new positions of their corners."""
    if segments is None:
        return None
    places = {old: new for new, old in enumerate(kept)}
    parts = {frozenset(places[k] for k in own if k in places) for own in segments}
    longer = sorted((own for own in parts if len(own) > 1), key=len)
    inner = {first for first, second in combinations(longer, 2) if first < second}
    return tuple(sorted(tuple(sorted(own)) for own in longer if own not in inner))
