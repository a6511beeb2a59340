"""Bayes-Nash equilibria: each type's strategy is best in expectation, given its type.

They are the Nash equilibria of the agent form, the table in which each type is a player.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from math import prod

import numpy as np

from ludens.equilibria.records import Search
from ludens.equilibria.signalling.cones import Cone, Ray, TooManyTies, whole
from ludens.equilibria.two_players.components import components_of
from ludens.equilibria.typed.backtracking import list_pure
from ludens.equilibria.typed.criteria import agents, agents_in, by_player
from ludens.equilibria.typed.homotopy import pure_and_mixed
from ludens.equilibria.typed.listing import Claim, TypedListing, weighted_tables
from ludens.games import NormalForm
from ludens.games.numbers import Integers, in_proportion
from ludens.games.profiles import Strategy
from ludens.games.typed import TypedGame
from ludens.runtime.budget import Stopped, current_budget, half_the_time
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.runtime.limits.typed import MAX_AGENT_CELLS, MAX_FREE_PROBABILITIES, MAX_LISTED_TYPES


def search_agent_form(game: TypedGame, weights: Sequence[int]) -> Search | None:
    """The equilibria when states are likely in these proportions; None if the table is large."""
    from ludens.equilibria.many_players import search_supports, supports_are_few

    everyone = agents(game)
    shape = [game.shape[player] for player, _ in everyone]
    if len(shape) > MAX_PLAYERS or prod(shape) > MAX_AGENT_CELLS:
        return None
    payoffs = np.zeros((len(shape), *shape), object)
    for state, tables in enumerate(weighted_tables(game, weights)):
        present = [everyone.index(agent) for agent in agents_in(game, state)]
        spread = [size if axis in present else 1 for axis, size in enumerate(shape)]
        for axis, table in zip(present, tables, strict=True):
            payoffs[axis] += table.reshape(spread)
    form = NormalForm.from_integers(payoffs, int(np.abs(payoffs).max()) or 1)
    if not supports_are_few(form):
        return None
    search = search_supports(form, None)
    if search.stopped:
        raise Stopped(search.stopped)
    return replace(search, profiles=[by_player(game, profile) for profile in search.profiles])


# One player's strategies, the bits of the actions that they use, and the bits of the actions of
# the other player's types that are no best reply to them.
Vertex = tuple[tuple[Strategy, ...], int, int]


def bayes_nash(game: TypedGame, listing: TypedListing, method: str = "auto") -> Claim:
    """`method` is ``"auto"``, or one of the methods for trees."""
    assert game.prior
    weights = whole(game.prior)
    if method == "pure" and list_pure(game, listing):
        return Claim(method, gap="Every pure equilibrium is listed; mixed ones were not sought.")
    if method != "auto":
        return _by_tree(game, listing, method)
    if len(game.players) > 2:
        if search := search_agent_form(game, weights):
            listing.extend(search.profiles)
            if search.complete:
                return Claim("agent-form", True, segments=())
        return pure_and_mixed(game, listing)
    free = [(size - 1) * len(own) for size, own in zip(game.shape, game.possible, strict=True)]
    few_types = max(map(len, game.possible)) <= MAX_LISTED_TYPES
    if len(free) == 2 and max(free) <= MAX_FREE_PROBABILITIES and few_types:
        # Half of a time limit is kept for a method that is sure to find something.
        with suppress(TooManyTies, Stopped), half_the_time():
            return _by_vertices(game, listing, weights)
    claim = _by_tree(game, listing, method)
    if not claim.complete and list_pure(game, listing):
        return replace(
            claim,
            gap="The game is too large to search in full by default: every pure equilibrium is "
            "listed, but mixed ones may be missing. The method 'enumeration' looks for them all.",
        )
    return claim


def _by_tree(game: TypedGame, listing: TypedListing, method: str) -> Claim:
    from ludens.equilibria.trees.nash import nash

    found = nash(game.tree(), method=method, tolerance=listing.tolerance)
    positions = listing.extend(
        tuple(
            tuple(tuple(own[name]) for name in names)
            for own, names in zip(each.strategies, game.type_names, strict=True)
        )
        for each in found.equilibria
    )
    if found.stopped:
        raise Stopped(found.stopped)
    segments = None
    if found.segments is not None and not listing.closest:
        segments = tuple(tuple(positions[k] for k in own) for own in found.segments)
    return Claim(found.method, found.complete, found.gap, segments)


def _by_vertices(game: TypedGame, listing: TypedListing, weights: list[int]) -> Claim:
    """Pair the corners of the regions in which the other player's best replies stay the same."""
    tables = weighted_tables(game, weights)
    rows, columns = (list(_vertices(game, tables, player)) for player in (0, 1))
    profiles = []
    for x, x_uses, x_rejects in rows:
        current_budget().check()
        profiles += [
            (x, y) for y, uses, rejects in columns if not (x_uses & rejects or uses & x_rejects)
        ]
    profiles.sort(key=lambda pair: sum(p > 0 for own in pair for each in own for p in each))
    listing.extend(profiles)
    parts = components_of(profiles)  # type: ignore[arg-type]
    segments = None if parts is None else tuple(own for part in parts for own in part.segments)
    return Claim("enumeration", True, segments=segments)


def _vertices(game: TypedGame, tables: list[Integers], player: int) -> Iterator[Vertex]:
    other, size = 1 - player, game.shape[player]
    # Entry 0 of a ray is the total of each type's weights, which follow it type by type.
    starts = list(accumulate([size] * len(game.possible[player]), initial=1))
    values = np.zeros((len(game.possible[other]), game.shape[other], starts[-1]), object)
    for table, own, kind in zip(tables, game.types[player], game.types[other], strict=True):
        values[kind, :, starts[own] : starts[own + 1]] += table[1].T if other else table[0]
    cone = Cone.origin(starts[-1]).freeing([0])
    for start in starts[:-1]:
        cone = cone.mixing(range(start, start + size))
    for ray in sorted(set(_corners(cone, values)), reverse=True):
        earned = values @ np.array(ray, dtype=object)
        worse = (earned < earned.max(axis=1, keepdims=True)).ravel()
        strategies = tuple(in_proportion(ray[start : start + size]) for start in starts[:-1])
        yield strategies, _bits(ray[1:]), _bits(worse.tolist())


def _corners(cone: Cone, values: Integers) -> Iterator[Ray]:
    """The corners of each part of the cone in which every type has one action as a best reply."""
    if not len(values):
        yield from (ray for ray, _ in cone.rays)
        return
    for best in values[0]:
        part = cone
        for lead in (best - values[0]).tolist():
            if part and any(lead):
                part = part.cut(dict(enumerate(lead)))
        if part:
            yield from _corners(part, values[1:])


def _bits(entries: Ray) -> int:
    return sum(1 << place for place, entry in enumerate(entries) if entry)
