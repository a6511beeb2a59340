"""Catalogue entries that also say where a strategy comes from and what else it is called."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from ludens.catalog.entries import Entry, Parameter
from ludens.runtime.errors import InputError
from ludens.runtime.names import choose, plain_name, split_parameters
from ludens.strategies import Machine, Seat, Strategy, state_machine
from ludens.strategies.notation import chance
from ludens.strategies.strategy import Tailored, minimal

FIRST = Parameter("first", "1", "the chance of C in the first round", chance)


@dataclass(frozen=True, kw_only=True)
class Published(Entry[Strategy]):
    """A strategy from the literature.

    Attributes:
        notes: How the source's description was read where it leaves a choice. `inspect` shows it.
        required: The parameters that have to be given.
        in_all: Whether ``all`` includes it. One with no machine would force sampling.
    """

    source: str
    notes: str = ""
    aliases: Sequence[str] = ()
    required: Sequence[str] = ()
    in_all: bool = True

    def values(self, given: Mapping[str, str]) -> dict[str, Any]:
        values = super().values(given)
        if missing := [name for name in self.required if values[name] is None]:
            example = ",".join(f"{name}=…" for name in self.required)
            raise InputError(f"Give {', '.join(missing)}, as in {self.name}:{example}.")
        return values


def tailored(build: Callable[..., Machine]) -> Callable[..., Strategy]:
    """An entry's builder, from a function of the seat and the entry's parameters."""
    return lambda **parameters: Tailored(partial(build, **parameters))


def smallest(states: dict[Any, Any]) -> Machine:
    """The smallest machine, without the states' working names."""
    machine = state_machine(states)
    return minimal(Machine(machine.outputs, machine.transitions))


def outcomes(seat: Seat) -> tuple[list[Fraction], list[Fraction]]:
    """The own and the other's payoffs after (own, other) moves CC, CD, DC and DD."""
    seat.require_two_actions()
    own, other = ([Fraction(payoff) for payoff in table.flat] for table in seat.exact_payoffs)
    return own, other


class Strategies:
    """Entries found by name or alias, in any case and spacing."""

    def __init__(self, entries: Sequence[Published]) -> None:
        self._entries = entries
        self._names = {name: entry for entry in entries for name in (entry.name, *entry.aliases)}

    def __iter__(self) -> Iterator[Published]:
        return iter(self._entries)

    def __contains__(self, text: str) -> bool:
        """Whether the text names an entry, whatever its parameters."""
        return self.entry(text) is not None

    def entry(self, text: str) -> Published | None:
        """The entry that the text names, if any."""
        return self._names.get(plain_name(text.partition(":")[0]))

    @property
    def names(self) -> list[str]:
        """Every name and alias."""
        return list(self._names)

    def build(self, text: str) -> Strategy:
        """What ``name`` or ``name:parameter=value,...`` stands for, under that text as its name."""
        entry = self._names[choose("strategy", text.partition(":")[0].strip(), self._names)]
        return entry.build(split_parameters(text)[1]).named(text)
