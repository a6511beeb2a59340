"""A stochastic game as a TOML file, whose keys are the arguments of `StochasticGame`."""

from collections.abc import Mapping
from typing import Any

from ludens.formats.documents import VERSION, check_version
from ludens.games.stochastic import StochasticGame
from ludens.games.validation import named_fields
from ludens.runtime.errors import InputError

_KEYS = ("version", "title", "states", "start", "discount", "players")


def stochastic_in(document: Mapping[str, Any]) -> StochasticGame:
    fields = named_fields(document, _KEYS)
    check_version(fields.pop("version", VERSION))
    if missing := [key for key in ("discount", "states") if key not in fields]:
        raise InputError(
            f"A stochastic game needs {' and '.join(missing)}. Put discount = 0.9 or "
            'discount = "average" first, then a [states.NAME] heading for each state.'
        )
    return StochasticGame(**fields)
