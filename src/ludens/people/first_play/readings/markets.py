"""Auctions, congestion games and road networks, from their rules."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ludens.games.auctions.grids import Auction, choices, finite_values
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import ALL_PAY, FIRST_PRICE, RANDOM, VCG, Rules
from ludens.games.congestion import CongestionGame, Polynomial, evaluate
from ludens.games.numbers import Floats
from ludens.games.roads import RoadNetwork
from ludens.people.first_play.default.crowds import Class, Crowd, Role
from ludens.people.first_play.default.salience import round_numbers
from ludens.people.first_play.readings.base import ByValue, Decision, Reading
from ludens.runtime.errors import InputError
from ludens.runtime.limits.markets import MAX_ROUTES

# Real values and bids are cut into at most so many parts. Each value has a decision of its own.
_VALUES, _BIDS, _BIDS_BY_VALUE = 10, 100, 25
# Among more, who wins a tie is taken as random, so that like bidders can share one role.
_FEW_BIDDERS = 4


def read_auction(auction: Auction) -> Reading:
    is_public = isinstance(auction, PublicValueAuction)
    kinds: Sequence[Any] = (
        [*zip(auction.values, auction.qualities, strict=True)]
        if isinstance(auction, PublicValueAuction)
        else auction.kinds
    )
    in_order = auction.rules.ties != RANDOM and len(kinds) <= _FEW_BIDDERS
    kinds = range(len(kinds)) if in_order else kinds
    labels, bids, is_real = _bids(auction)
    roles, decisions, entries, options = [], list[Decision](), dict[Any, Any](), []
    for kind, size in Counter(kinds).items():
        bidder = kinds.index(kind)
        values, is_finite = _values(auction, bidder)
        at = range(len(decisions), len(decisions) + len(values))
        by_value = is_real or not is_finite
        entries[kind] = at[0] if is_public else ByValue(at) if by_value else at
        who = auction.players[bidder] + " and those like it" * (size > 1)
        who = "Each bidder" if size == len(kinds) else who
        own = Decision(who, bidder, labels, "", bids.tolist(), "atoms" if is_real else "list")
        decisions += [replace(own, place=f"Value {v:.4g}" * (not is_public)) for v, _ in values]
        roles.append(Role(size, len(bids), [chance for _, chance in values]))
        quality = float(auction.qualities[bidder]) if isinstance(auction, PublicValueAuction) else 1
        worths = np.repeat([value for value, _ in values], len(bids))
        options.append(quality * np.array([worths, np.tile(bids, len(values))]))
    crowd = Crowd(roles, partial(_settled, auction.rules, options, in_order))
    return Reading(crowd, decisions, [entries[kind] for kind in kinds], oddities=("auction",))


def _bids(auction: Auction) -> tuple[list[str], Floats, bool]:
    """The labels, the amounts, and whether they stand for all real bids."""
    grid = auction.grid if isinstance(auction, PublicValueAuction) else auction.bids
    if grid is not None:
        named = choices(auction)
        return list(named), np.array(list(named.values()), float), False
    tops = (
        auction.values
        if isinstance(auction, PublicValueAuction)
        else [p.top for p in auction.bidders]
    )
    parts = _BIDS if isinstance(auction, PublicValueAuction) else _BIDS_BY_VALUE
    bids = round_numbers(0.0, float(max(*tops, auction.rules.reserve)), parts)
    return [f"{bid:.10g}" for bid in bids], bids, True


def _values(auction: Auction, bidder: int) -> tuple[list[tuple[float, float]], bool]:
    """Values with their chances, and whether those are all the values."""
    if isinstance(auction, PublicValueAuction):
        return [(float(auction.values[bidder]), 1.0)], True
    if auction.bids is not None and all(prior.sample for prior in auction.distributions):
        return [(float(v), float(p)) for v, p in finite_values(auction)[bidder].items()], True
    values = auction.bidders[bidder].value_at((np.arange(_VALUES) + 0.5) / _VALUES)
    return [(value, 1 / _VALUES) for value in values.tolist()], False


def _settled(
    rules: Rules, options: Sequence[Floats], in_order: bool, classes: Sequence[Sequence[Class]]
) -> list[list[Floats]]:
    """`Rules.terms` for arrays. An option is a worth and a score."""
    bidders = [
        (size, *own[:, at]) for own, c in zip(options, classes, strict=True) for size, at in c
    ]
    reserve, clicks = float(rules.reserve), [*map(float, rules.clicks), 0.0]
    above = [sum(size * (other > score) for size, _, other in bidders) for *_, score in bidders]

    def ranked(place: int) -> Any:
        """The score in a place from the top, or the reserve."""
        found: Any = reserve
        for (size, _, score), ahead in zip(bidders, level, strict=True):
            found = np.maximum(found, np.where((size > 0) & (ahead > place), score, reserve))
        return found

    level = [sum(size * (other >= score) for size, _, other in bidders) for *_, score in bidders]
    scores = [ranked(place) for place in range(len(clicks))]
    drops = [(upper - lower) * scores[k + 1] for k, (upper, lower) in enumerate(pairwise(clicks))]
    prices = [
        sum(drops[slot:])
        if rules.format == VCG
        else rate * scores[slot + (rules.format != FIRST_PRICE)]
        for slot, rate in enumerate(clicks[:-1])
    ]
    paid = []
    for k, (_, worth, score) in enumerate(bidders):
        first, tied = above[k], np.maximum(level[k] - above[k], 1)
        if in_order:
            first, tied = first + sum(other == score for *_, other in bidders[:k]), 1
        total: Any = -score * (rules.format == ALL_PAY)
        for slot, price in enumerate(prices):
            takes = ((first <= slot) & (slot < first + tied)) / tied
            total = total + takes * (clicks[slot] * worth - price * (rules.format != ALL_PAY))
        paid.append(total * (score >= reserve))
    each = iter(paid)
    return [[next(each) for _ in own] for own in classes]


def read_congestion(game: CongestionGame) -> Reading:
    def costs(loads: Floats) -> Floats:
        parts = [
            evaluate([*map(float, cost.terms)], own) + 0 * own
            if isinstance(cost, Polynomial)
            else np.array(cost.values, float)[np.maximum(own.astype(int) - 1, 0)]
            for cost, own in zip(game.costs, np.moveaxis(loads, -1, 0), strict=True)
        ]
        return np.stack(parts, axis=-1)

    uses = [np.eye(len(game.resources))]
    crowd = Crowd([Role(game.size, len(game.resources))], partial(_delays, uses, costs))
    return Reading(crowd, [Decision("Each player", 0, game.resources)], [0] * game.size)


def read_roads(network: RoadNetwork) -> Reading:
    if network.routes is None:
        raise InputError(f"A prediction needs every route, and they are over {MAX_ROUTES:,}.")
    roles, decisions, uses, roads = [], [], [], np.arange(len(network.roads))
    for k, (trip, routes) in enumerate(zip(network.trips, network.routes, strict=True)):
        roles.append(Role(network.crowds[k] if network.load else float(trip.size), len(routes)))
        own = Decision(trip.label, network.trip_of.index(k), [*map(network.route_name, routes)])
        decisions.append(own if network.actions else replace(own, form="names"))
        uses.append(np.array([np.isin(roads, route) for route in routes], float))
    load = float(network.load or 1)
    pay = partial(_delays, uses, lambda users: network.cost_table.values(load * users))
    crowd = Crowd(roles, pay, is_continuum=not network.load)
    return Reading(crowd, decisions, network.trip_of, oddities=("traffic",) * (not network.load))


def _delays(
    uses: Sequence[Floats], costs: Callable[[Floats], Floats], classes: Sequence[Sequence[Class]]
) -> list[list[Floats]]:
    """``uses[role][action, resource]``."""
    pairs = list(zip(uses, classes, strict=True))
    loads: Any = sum(
        size[..., None] * used[at] for used, own in pairs for size, at in own if size.any()
    )
    prices = costs(1.0 * loads)
    return [[-(prices * used[at]).sum(axis=-1) for _, at in own] for used, own in pairs]


READERS: Mapping[type, Callable[[Any], Reading]] = {
    PublicValueAuction: read_auction,
    PrivateValueAuction: read_auction,
    CongestionGame: read_congestion,
    RoadNetwork: read_roads,
}
