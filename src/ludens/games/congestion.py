"""Players who share resources that grow dearer with their load. A payoff is minus a cost."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from ludens.games.environments import (
    Actions,
    Draws,
    Feedback,
    Observation,
    OneShotPlay,
)
from ludens.games.normal_form import NormalForm
from ludens.games.numbers import exact, over_common_denominator
from ludens.games.sizes import check_table_size
from ludens.games.validation import distinct_labels
from ludens.results import Displayable
from ludens.results.values import counted, number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_EXPONENT
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.runtime.limits.markets import MAX_CROWD, MAX_RESOURCES, MAX_SEATED, MAX_TABULATED_LOADS
from ludens.runtime.options import whole_number

_LARGEST = 10**MAX_EXPONENT
_CALLS_PER_CHECK = 256


def evaluate(coefficients: Sequence[Any], point: Any) -> Any:
    """Horner's rule, in the arithmetic of its arguments."""
    total = 0
    for coefficient in reversed(coefficients):
        total = total * point + coefficient
    return total


@dataclass(frozen=True)
class Polynomial:
    """A cost with exact coefficients, from the constant up."""

    terms: tuple[Fraction, ...]
    text: str = field(compare=False)

    def __call__(self, load: Any) -> Fraction:
        return Fraction(evaluate(self.terms, load))

    def slope(self, load: Any) -> Fraction:
        return evaluate([power * term for power, term in enumerate(self.terms)][1:], load)

    @property
    def is_constant(self) -> bool:
        return not any(self.terms[1:])

    def reach(self, needed: int, wanted: int) -> int:
        """How far towards the load `wanted` it is constant or increases, as it must to `needed`."""
        from ludens.games.polynomials import first_fall

        if not self.is_constant and (fall := first_fall(self.terms, max(wanted - 1, 1))):
            if fall < max(needed, 2):
                raise _not_increasing(fall, self(fall), self(fall + 1))
            wanted = fall
        if evaluate([abs(term) for term in self.terms], wanted) > _LARGEST:
            raise InputError(f"at load {wanted:,} it is over the limit of 1e{MAX_EXPONENT}")
        return wanted


@dataclass(frozen=True)
class Schedule:
    """A cost as its values at loads 1, 2, ..., and the function that gave them, if one did."""

    values: tuple[Any, ...]
    function: Callable[[int], Any] | None = None

    def __call__(self, load: int) -> Fraction:
        return exact(self.values[load - 1])

    def extended(self, needed: int, wanted: int) -> "Schedule":
        """With more values. Past the load `needed`, a function that fails has reached its end."""
        if self.function is None:
            return self
        values = list(self.values)
        for load in range(len(values) + 1, min(wanted, MAX_TABULATED_LOADS) + 1):
            if not load % _CALLS_PER_CHECK:
                current_budget().check()
            try:
                value = _value(self.function, load)
                if values and value <= values[-1]:
                    raise _not_increasing(load - 1, values[-1], value)
            except InputError:
                if load <= needed:
                    raise
                break
            values.append(value)
        return Schedule(tuple(values), self.function)


@dataclass(frozen=True)
class _Crowd(Sequence[Any]):
    """An entry for each of more players than memory would hold."""

    size: int
    entry: Callable[[int], Any]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        found = range(self.size)[index]
        return tuple(map(self.entry, found)) if isinstance(found, range) else self.entry(found)


class Congested(Displayable):
    """A game in which an action is a set of resources, and costs their sum (Rosenthal 1973)."""

    splittable: bool

    @property
    def players(self) -> tuple[str, ...]:
        raise NotImplementedError

    def cost_to(self, resource: int, users: int) -> Fraction:
        """What a resource costs each of so many players."""
        raise NotImplementedError

    def choices(self) -> Sequence[Mapping[str, Sequence[int]]]:
        """Each player's actions by name. Raises `InputError` if there is no such list."""
        raise NotImplementedError

    def _check_finite(self) -> None:
        if self.splittable:
            raise InputError(
                "A job may be split in any proportions, so there is no finite list of actions, "
                "which this needs. Leave out --splittable, so that each player picks one "
                "resource or route, or use `ludens solve` or `ludens verify`."
            )

    def table(self) -> NormalForm:
        """The table of these actions."""
        choices = self.choices()
        MAX_PLAYERS.require(
            len(choices), "That is too many for a table; `ludens solve` needs none."
        )
        check_table_size(shape := list(map(len, choices)))
        resources = sorted({used for own in choices for action in own.values() for used in action})
        loads = range(1, len(choices) + 1)
        values = [[0, *(-self.cost_to(used, load) for load in loads)] for used in resources]
        whole, denominator = over_common_denominator(np.array(values, object))
        # The sum along a route may outgrow the type that holds each of its costs.
        is_small = int(np.abs(whole).max()) * len(resources) < 2**63
        payoffs = np.zeros((len(shape), *shape), np.int64 if is_small else object)
        for resource, costs in zip(resources, whole.astype(payoffs.dtype), strict=True):
            current_budget().check()
            uses = [[resource in action for action in own.values()] for own in choices]
            takers = np.ix_(*map(np.flatnonzero, uses))
            paid = costs[sum(np.ix_(*(np.array(own, np.int8) for own in uses)))]
            for player, actions in enumerate(takers):
                cells = (*[slice(None)] * player, actions.ravel())
                payoffs[player][cells] += paid[cells]
        labels = {"actions": list(map(tuple, choices)), "players": self.players}
        return NormalForm.from_integers(payoffs, denominator, title=self.heading(), **labels)


@dataclass(frozen=True, init=False, repr=False)
class CongestionGame(Congested):
    """A game in which each player picks a congested resource, or divides one unit among them.

    The arguments are those of `congest`, and a `title`. The players are the `active` ones or, if
    only a `bound` is given, as many as it allows. A payoff is minus a cost. With `splittable`, a
    resource's cost is paid for each unit that a player sends through it.

    Example:
        >>> from ludens import solve
        >>> game = CongestionGame({"Bridge": "x", "Tunnel": "x+2"}, active=3, bound=5)
        >>> game
        <CongestionGame with 3 players and 2 resources>
        >>> solve(game, concept="safety-level").equilibria[0].strategies[0]
        (Fraction(3, 4), Fraction(1, 4))
    """

    resources: tuple[str, ...]
    costs: tuple[Polynomial | Schedule, ...]
    active: int | None
    bound: int | None
    splittable: bool
    title: str = field(compare=False)

    def __init__(
        self,
        costs: Any,
        *,
        active: int | None = None,
        bound: int | None = None,
        splittable: bool = False,
        title: str = "",
    ) -> None:
        if active is not None:
            active = whole_number("The number of active players", active, 1, MAX_CROWD)
        if bound is not None:
            bound = whole_number("The bound", bound, 1, MAX_CROWD)
        needed = bound or active
        if needed is None:
            raise InputError("Give the number of active players, a bound on that number, or both.")
        if active and active > needed:
            raise InputError(
                f"There are {active:,} active players, more than the bound of {needed:,} that they "
                "are told. A bound must be at least the number of active players."
            )
        if isinstance(costs, str) or not isinstance(costs, Iterable):
            raise InputError("Give a list of costs, one for each resource, such as ['x', 'x+2'].")
        items = costs.items() if isinstance(costs, Mapping) else map(_named, costs)
        pairs = list(islice(items, MAX_RESOURCES + 1))
        if not 1 <= len(pairs) <= MAX_RESOURCES:
            raise InputError(f"Give costs for at least 1 and at most {MAX_RESOURCES:,} resources.")
        labels = [str(name) or f"Resource {number}" for number, (name, _) in enumerate(pairs, 1)]
        names = distinct_labels(labels, len(pairs), "the resources")
        read = partial(_cost, splittable=splittable, needed=needed)
        self.__dict__.update(
            resources=names,
            costs=each_cost(read, names, [cost for _, cost in pairs]),
            active=active,
            bound=bound,
            splittable=bool(splittable),
            title=str(title),
        )

    def __repr__(self) -> str:
        size = f"{counted(self.size, 'player')} and {counted(len(self.costs), 'resource')}"
        return f"<CongestionGame with {size}>"

    @property
    def size(self) -> int:
        """The number of players."""
        return self.active or self.bound or 0

    def _for_each(self, entry: Callable[[int], Any]) -> Any:
        crowd = _Crowd(self.size, entry)
        return crowd if self.size > MAX_SEATED else crowd[:]

    @property
    def players(self) -> tuple[str, ...]:
        return self._for_each(lambda player: f"Player {player + 1}")

    @property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Limits on each player's payoff."""
        least = min(cost(0 if self.splittable else 1) for cost in self.costs)
        ends = -max(cost(self.size) for cost in self.costs), -least
        return self._for_each(lambda _: ends)

    def cost_to(self, resource: int, users: int) -> Fraction:
        return self.costs[resource](users)

    def choices(self) -> Sequence[Mapping[str, Sequence[int]]]:
        self._check_finite()
        own = {name: (resource,) for resource, name in enumerate(self.resources)}
        return self._for_each(lambda _: own)


@dataclass(frozen=True, eq=False)
class CongestionPlay(OneShotPlay):
    """Players who pick resources again and again, and pay by their loads."""

    game: Congested

    def __post_init__(self) -> None:
        MAX_SEATED.require(len(self.game.choices()), "`ludens solve` takes any number.")

    @cached_property
    def _observed(self) -> tuple[Observation, ...]:
        return tuple(Observation(0, "", tuple(own)) for own in self.game.choices())

    @cached_property
    def _resources(self) -> list[list[Sequence[int]]]:
        return [list(own.values()) for own in self.game.choices()]

    def step(self, state: None, actions: Actions, draws: Draws) -> tuple[None, Sequence[Feedback]]:
        taken = [own[action or 0] for own, action in zip(self._resources, actions, strict=True)]
        loads = Counter(chain.from_iterable(taken))
        costs = {used: self.game.cost_to(used, load) for used, load in loads.items()}
        paid = {own: -sum((costs[used] for used in own), Fraction(0)) for own in set(taken)}
        payoffs = tuple(paid[own] for own in taken)
        plays = list(zip(actions, taken, strict=True))
        seen = {play: Feedback(play[0], paid[play[1]], actions, payoffs) for play in set(plays)}
        return None, [seen[play] for play in plays]


def each_cost(
    read: Callable[[Any], Any], names: Sequence[str], costs: Sequence[Any]
) -> tuple[Any, ...]:
    """What `read` makes of each cost, with errors that name its resource."""
    found = []
    for name, cost in zip(names, costs, strict=True):
        current_budget().check()
        try:
            found.append(read(cost))
        except InputError as error:
            message = f"The cost of {quoted(name)}: {str(error).removesuffix('.')}."
            raise InputError(message) from error.__cause__
    return tuple(found)


def _named(cost: Any) -> tuple[str, Any]:
    if not isinstance(cost, str):
        return "", cost
    name, _, text = cost.rpartition("=")
    return name.strip(), text


def _cost(cost: Any, splittable: bool, needed: int) -> Polynomial | Schedule:
    if isinstance(cost, str) and "," not in cost:
        return _polynomial(cost, splittable, needed)
    if isinstance(cost, Mapping) or not (callable(cost) or isinstance(cost, Iterable)):
        raise InputError(f"{quoted(cost)} is not a polynomial, a list of values or a function")
    if splittable:
        raise InputError("split jobs make fractional loads, so give a polynomial such as 1+2x")
    MAX_TABULATED_LOADS.require(needed, "Type it as a polynomial.")
    if callable(cost):
        return Schedule((), cost).extended(needed, needed)
    return Schedule(tuple(_listed(cost, needed)))


def _polynomial(text: str, splittable: bool, needed: int) -> Polynomial:
    # The parser is slow to load, and every kind of game is imported to read any file.
    from ludens.games.polynomials import read_polynomial

    cost = Polynomial(terms := read_polynomial(text), text.strip())
    if splittable and min(terms[1:]) < 0:
        raise InputError(
            "for split jobs a cost must increase and be convex, so only its constant term may "
            "be negative"
        )
    cost.reach(needed, needed)
    if not cost.is_constant and (cost(2) - cost(1)) * _LARGEST < 1:
        raise InputError(
            f"it rises by less than the limit of 1e-{MAX_EXPONENT} from load 1 to load 2"
        )
    return cost


def _listed(cost: Any, needed: int) -> list[Fraction]:
    entries = cost.strip().strip("[](),").split(",") if isinstance(cost, str) else cost
    values = []
    for entry in islice(entries, MAX_TABULATED_LOADS):
        current_budget().check()
        values.append(exact(entry))
    for load, (before, after) in enumerate(pairwise(values), 1):
        if (after - before) * _LARGEST < 1:
            raise _not_increasing(load, before, after)
    if len(values) < needed:
        raise InputError(f"the list stops at load {len(values):,}, and {needed:,} players may come")
    return values


def _value(function: Callable[[int], Any], load: int) -> Any:
    try:
        value = function(load)
        # Making millions of plain numbers exact would take far longer than the calls.
        plain = type(value) in (int, float) and math.isfinite(value) and abs(value) <= _LARGEST
        return value if plain else exact(value)
    except (ArithmeticError, LookupError, ValueError) as error:
        raise InputError(f"at load {load:,}, {error}") from error


def _not_increasing(load: int, before: Any, after: Any) -> InputError:
    first, second = (number_text(value, decimal=True) for value in (before, after))
    return InputError(
        f"it is {first} at load {load:,} and {second} at load {load + 1:,}, but costs must "
        "strictly increase, or be one number"
    )
