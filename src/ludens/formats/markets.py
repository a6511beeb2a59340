"""Auctions and congestion in JSON and TOML. The keys are the options of their commands."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import SINGLE_ITEM, grid_text
from ludens.games.congestion import CongestionGame, Polynomial, Schedule
from ludens.games.labels import amount_label
from ludens.games.numbers import exact
from ludens.games.roads import RoadNetwork
from ludens.games.validation import located, named_fields
from ludens.runtime.errors import InputError, quoted

AUCTION_FORMAT = "ludens-auction"
PRIVATE_AUCTION_FORMAT = "ludens-private-auction"
CONGESTION_FORMAT = "ludens-congestion"
NETWORK_FORMAT = "ludens-road-network"

_AUCTION_OPTIONS = ("bids", "bidders", "reserve", "ties", "players")


def auction_fields(game: PublicValueAuction) -> dict[str, Any]:
    slots = game.rules.format not in SINGLE_ITEM
    return {
        **_shared_fields(game),
        "bids": grid_text(game.grid),
        "values": [*map(amount_label, game.values)],
        "clicks": [*map(amount_label, game.rules.clicks)] if slots else None,
        "qualities": [*map(amount_label, game.qualities)] if slots else None,
    }


def private_auction_fields(game: PrivateValueAuction) -> dict[str, Any]:
    written = [prior.written for prior in game.distributions]
    if None in written:
        raise InputError(
            f"The distribution {quoted(game.distributions[written.index(None)].label)} is a Python "
            "object, which has no written form. Give it by its name in scipy.stats, as in "
            "beta:2,5, or as a sample."
        )
    alike = len(written) == 1
    return {
        **_shared_fields(game),
        "bids": grid_text(game.bids),
        "bidders": len(game.players) if alike else None,
        "values": written if alike else [written[kind] for kind in game.kinds],
    }


def _shared_fields(game: PublicValueAuction | PrivateValueAuction) -> dict[str, Any]:
    return {
        "title": game.title or None,
        "auction": game.rules.format,
        "players": game.players,
        "reserve": amount_label(game.rules.reserve),
        "ties": game.rules.ties,
    }


def congestion_fields(game: CongestionGame) -> dict[str, Any]:
    return {
        "title": game.title or None,
        "active": game.active,
        "bound": game.bound,
        "splittable": game.splittable,
        "costs": dict(zip(game.resources, map(_written, game.resources, game.costs), strict=True)),
    }


def _written(name: str, cost: Polynomial | Schedule) -> str | Sequence[Fraction]:
    if isinstance(cost, Polynomial):
        return cost.text
    if cost.function:
        raise InputError(
            f"The cost of {quoted(name)} is a Python function, which has no written form. Give it "
            "as a polynomial, or as the list of its values."
        )
    return cost.values


def network_fields(game: RoadNetwork) -> dict[str, Any]:
    is_unit = game.load == 1
    roads = [
        {"from": road.start, "to": road.end, "cost": road.cost.text}
        | ({"name": road.name} if road.name else {})
        for road in game.roads
    ]
    trips = [
        {"from": trip.origin, "to": trip.destination, "trips": trip.size if game.counted else ""}
        for trip in game.trips
    ]
    return {
        "title": game.title or None,
        "whole": (is_unit and not game.splittable) or None,
        "active": game.size if game.load and not is_unit else None,
        "bound": game.bound,
        "splittable": game.splittable or None,
        "trips": trips,
        "roads": roads,
    }


def auction_in(document: Mapping[str, Any]) -> PublicValueAuction:
    given = _options(document, ("auction", "values"), (*_AUCTION_OPTIONS, "clicks", "qualities"))
    return PublicValueAuction(given.pop("auction"), **given)


def private_auction_in(document: Mapping[str, Any]) -> PrivateValueAuction:
    given = _options(document, ("auction", "values"), _AUCTION_OPTIONS)
    return PrivateValueAuction(given.pop("auction"), **given)


def congestion_in(document: Mapping[str, Any]) -> CongestionGame:
    given = _options(document, ("costs",), ("active", "bound", "splittable"))
    return CongestionGame(**given)


def network_in(document: Mapping[str, Any]) -> RoadNetwork:
    from ludens.formats.roads import road_network

    given = _options(document, ("roads", "trips"), ("whole", "active", "bound", "splittable"))
    for key in "roads", "trips":
        # Text would be taken for the name of another file.
        if not (isinstance(given[key], list) and all(isinstance(row, dict) for row in given[key])):
            raise InputError(f'"{key}" is a list of tables, each with "from" and "to".')
    return road_network(given.pop("roads"), **given)


def _options(
    document: Mapping[str, Any], needed: Sequence[str], optional: Sequence[str]
) -> dict[str, Any]:
    given = named_fields(document, ("format", "version", "title", *needed, *optional))
    given = {key: own for key, own in given.items() if own is not None}
    del given["format"], given["version"]
    if missing := [key for key in needed if key not in given]:
        raise InputError(f'The key "{missing[0]}" is missing.')
    for key in given.keys() & {"splittable", "whole"}:
        if not isinstance(given[key], bool):
            raise InputError(f'"{key}" is true or false, without quotes.')
    for key in given.keys() & {"bidders", "active", "bound"}:
        with located(f'"{key}"'):
            given[key] = exact(given[key])
    return given
