"""Names with parameters, such as ``hawk-dove:value=2,cost=6``."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ludens.runtime.errors import InputError, quoted, unknown_name

# Each name in `ludens`, with its module and its name there, as the package's stub gives them.
PUBLIC_NAMES = {
    public: (module, own)
    for module, own, public in re.findall(
        r"(?m)^from (\S+) import (\w+) as (?:_(?=[a-z]))?(\w+)",
        Path(__file__).parents[1].joinpath("__init__.pyi").read_text(encoding="utf-8"),
    )
}


def deferred(function: str, **fixed: Any) -> Callable[..., Any]:
    """A function of ludens, given as ``module:name``, whose module loads when it is called."""
    return lambda *given: resolve_name(f"ludens.{function}")(*given, **fixed)


@lru_cache(1_024)
def plain_name(text: str) -> str:
    """A name as catalogues spell it: ``Prisoner's Dilemma`` becomes ``prisoners-dilemma``."""
    return re.sub(r"[\s_]+", "-", re.sub("['’]", "", text.strip().casefold()))


def choose(kind: str, name: object, known: Iterable[str]) -> str:
    """The one of `known` that the user means by `name`, whatever its case and spacing."""
    if name in (known := list(known)):
        return str(name)
    choices = {plain_name(choice): choice for choice in known}
    typed = plain_name(str(name))
    if typed not in choices:
        raise unknown_name(kind, str(name), choices.values())
    return choices[typed]


def matching(typed: str, known: Collection[str]) -> str | None:
    """The name as typed, or else the only one that differs from it in case and spacing alone."""
    alike = [name for name in known if plain_name(name) == plain_name(typed)]
    return typed if typed in known else alike[0] if len(alike) == 1 else None


def split_parameters(text: str) -> tuple[str, dict[str, str]]:
    """Split ``name:key=value,key=value`` into the name as typed and its parameters."""
    name, _, rest = text.partition(":")
    parameters: dict[str, str] = {}
    for key, value in typed_parameters(text, rest).items():
        if plain_name(key) in parameters:
            raise InputError(f"In {quoted(text)}, {quoted(key)} is given twice.")
        parameters[plain_name(key)] = value
    return name.strip(), parameters


def typed_parameters(text: str, rest: str) -> dict[str, str]:
    """The ``key=value,key=value`` at the end of a text. Keys keep their case, as V and v must."""
    parameters: dict[str, str] = {}
    for item in filter(str.strip, rest.split(",")):
        key, _, value = (part.strip() for part in item.partition("="))
        if not key or not value:
            raise InputError(f"In {quoted(text)}, write {quoted(item)} as parameter=value.")
        if key in parameters:
            raise InputError(f"In {quoted(text)}, {quoted(key)} is given twice.")
        parameters[key] = value
    return parameters


def column_name(typed: str) -> str:
    """A column's name as the readers spell it: ``Other Choice`` becomes ``other_choice``."""
    return plain_name(typed).replace("-", "_")
