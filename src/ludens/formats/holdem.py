"""A hold'em spot in TOML or JSON, whose keys are the arguments of `Spot`."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from math import inf
from typing import Any

from ludens.games.holdem import Spot
from ludens.games.numbers import exact
from ludens.games.validation import is_list, located, named_fields
from ludens.results.values import listed
from ludens.runtime.errors import InputError

SPOT_FORMAT = "ludens-holdem"
_NEEDED = ("board", "out-of-position", "in-position")
_NUMBERS = ("pot", "stack", "most-raises")
_KEYS = (*_NEEDED, *_NUMBERS, "bets", "raises", "title", "format", "version")


def spot_in(document: Mapping[str, Any]) -> Spot:
    fields = named_fields(document, _KEYS)
    del fields["format"], fields["version"]
    if missing := [key.replace("-", "_") for key in _NEEDED if key not in fields]:
        raise InputError(f"A hold'em spot needs {listed(missing)}.")
    for key in filter(fields.__contains__, _NUMBERS):
        with located(f"The key {key.replace('-', '_')}"):
            fields[key] = _floats(fields[key])
    return Spot(**{key.replace("-", "_"): value for key, value in fields.items()})


def _floats(given: Any) -> Any:
    return [float(exact(own)) for own in given] if is_list(given) else float(exact(given))


def spot_fields(spot: Spot) -> dict[str, Any]:
    return {
        "title": spot.title or None,
        "board": spot.board_text,
        "out_of_position": spot.ranges[0],
        "in_position": spot.ranges[1],
        "pot": spot.pot,
        "stack": spot.stack,
        "bets": _sizes(spot.betting.bets),
        "raises": _sizes(spot.betting.raises),
        "most_raises": spot.betting.most_raises,
    }


def _sizes(shares: Sequence[float]) -> str:
    texts = ("all-in" if own == inf else f"{Decimal(repr(own)).scaleb(2):f}%" for own in shares)
    return ",".join(texts) or "none"
