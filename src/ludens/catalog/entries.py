"""Names with typed, documented parameters, for games and anything else that has a catalogue.

An `Entry` pairs a builder with its parameters. Defaults are text, read just as a user's values
are, so what ``ludens list`` shows is what the builder gets.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, TypeVar

from ludens.games.numbers import exact
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, plain_name, split_parameters

Built = TypeVar("Built")


@dataclass(frozen=True)
class Parameter:
    """One setting of an entry.

    Attributes:
        default: The value as a user would write it, or None if the builder works it out.
        read: Turns text into the value, or raises InputError with a clause on what is wrong.
        symbol: The literature's letter for it, which users may write instead of the name.
    """

    name: str
    default: str | None
    meaning: str
    read: Callable[[str], Any] = exact
    symbol: str = ""

    @property
    def keyword(self) -> str:
        """Its name in Python and in a formula."""
        return self.name.replace("-", "_")


def whole(least: int, most: int) -> Callable[[str], int]:
    """A reader of whole numbers from `least` to `most`."""

    def read(text: str) -> int:
        number = exact(text)
        if number.denominator != 1 or not least <= number <= most:
            raise InputError(f"{quoted(text)} is not a whole number from {least:,} to {most:,}")
        return int(number)

    return read


def positive(text: str) -> Fraction:
    """Read a number above zero."""
    number = exact(text)
    if number <= 0:
        raise InputError(f"{quoted(text)} is not above zero")
    return number


def not_negative(text: str) -> Fraction:
    """Read a number from zero up."""
    if (number := exact(text)) < 0:
        raise InputError(f"{quoted(text)} is below zero")
    return number


# Any game with real numbers to choose takes these, and is then a finite game.
GRID_PARAMETERS = {
    "grid": Parameter("grid", None, "play on a grid of at most so many points", whole(2, 10**5)),
    "step": Parameter("step", None, "play on a grid with this distance between points", positive),
}


@dataclass(frozen=True)
class Entry(Generic[Built]):
    """A named builder, which takes its parameters as keywords, with ``_`` for ``-``."""

    name: str
    summary: str
    builder: Callable[..., Built]
    parameters: Sequence[Parameter] = ()

    def build(self, given: Mapping[str, str]) -> Built:
        """The thing itself, with defaults for the parameters that are not given."""
        with self.blamed():
            return self.builder(**self.values(given))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Open any message with the entry's name."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def parameter(self, typed: str) -> Parameter:
        """The one with this name or symbol."""
        if not self.parameters:
            raise InputError("It has no parameters.")
        symbols = {plain_name(own.symbol): own for own in self.parameters if own.symbol}
        names = {own.name: own for own in self.parameters}
        return symbols.get(plain_name(typed)) or names[choose("parameter", typed, names)]

    def values(self, given: Mapping[str, str]) -> dict[str, Any]:
        """The builder's keywords."""
        texts: dict[str, str] = {}
        for key, value in given.items():
            name = self.parameter(key).name
            if name in texts:
                raise InputError(f"The parameter {name} is given twice.")
            texts[name] = value
        values = {}
        for parameter in self.parameters:
            text = texts.get(parameter.name, parameter.default)
            try:
                read = None if text is None else parameter.read(text)
            except InputError as error:
                raise InputError(f"For {parameter.name}, {error}.") from None
            values[parameter.keyword] = read
        return values


class Catalog(Generic[Built]):
    """Entries of one `kind`, such as ``"game"``, found by name in any case and spacing."""

    def __init__(self, kind: str, entries: Iterable[Entry[Built]]) -> None:
        self._kind = kind
        self._entries = {entry.name: entry for entry in entries}

    def __iter__(self) -> Iterator[Entry[Built]]:
        return iter(self._entries.values())

    def __contains__(self, text: str) -> bool:
        """Whether the text names an entry, whatever its parameters."""
        return plain_name(text.partition(":")[0]) in self._entries

    def entry(self, text: str) -> Entry[Built]:
        """The entry that the text names, whatever its parameters."""
        return self._entries[choose(self._kind, text.partition(":")[0].strip(), self._entries)]

    def build(self, text: str) -> Built:
        """What ``name`` or ``name:parameter=value,...`` stands for."""
        return self.entry(text).build(split_parameters(text)[1])
