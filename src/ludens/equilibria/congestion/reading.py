"""Resources from what users give, each checked to grow dearer with its load."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, pairwise
from typing import Any

from ludens.equilibria.congestion.costs import Cost, Link, PolynomialResource, TabulatedResource
from ludens.equilibria.congestion.polynomials import evaluate, first_fall, read_polynomial
from ludens.games.numbers import exact
from ludens.games.validation import distinct_labels
from ludens.results.values import number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_EXPONENT
from ludens.runtime.limits.markets import MAX_RESOURCES, MAX_TABULATED_LOADS

_LARGEST = 10**MAX_EXPONENT
_CALLS_PER_CHECK = 256


@dataclass(frozen=True)
class Resources:
    """Named costs, all of which are known, and increase, at every load up to `reach`."""

    names: tuple[str, ...]
    costs: tuple[Cost, ...]
    reach: int


def read_resources(given: Any, *, splittable: bool, needed: int, wanted: int) -> Resources:
    """The resources. Costs must hold up to the load `needed`, and are read on up to `wanted`."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError("Give a list of costs, one for each resource, such as ['x', 'x+2'].")
    items = given.items() if isinstance(given, Mapping) else map(_named, given)
    pairs = list(islice(items, MAX_RESOURCES + 1))
    if not 1 <= len(pairs) <= MAX_RESOURCES:
        raise InputError(f"Give costs for at least 1 and at most {MAX_RESOURCES:,} resources.")
    labels = [str(name) or f"Resource {number}" for number, (name, _) in enumerate(pairs, 1)]
    names = distinct_labels(labels, len(pairs), "the resources")
    costs = []
    for name, (_, cost) in zip(names, pairs, strict=True):
        current_budget().check()
        try:
            read, wanted = _cost(cost, splittable, needed, wanted)
        except InputError as error:
            raise InputError(f"The cost of {quoted(name)}: {error}.") from error.__cause__
        costs.append(read)
    return Resources(names, tuple(costs), wanted)


def _named(cost: Any) -> tuple[str, Any]:
    if not isinstance(cost, str):
        return "", cost
    name, _, text = cost.rpartition("=")
    return name.strip(), text


def _cost(cost: Any, splittable: bool, needed: int, wanted: int) -> tuple[Cost, int]:
    if isinstance(cost, str) and "," not in cost:
        return _polynomial(read_polynomial(cost), splittable, needed, wanted)
    if isinstance(cost, Mapping) or not (callable(cost) or isinstance(cost, Iterable)):
        raise InputError(f"{quoted(cost)} is not a polynomial, a list of values or a function")
    if splittable:
        raise InputError("split jobs make fractional loads, so give a polynomial such as 1+2x")
    if needed > MAX_TABULATED_LOADS:
        raise InputError(
            f"a list or a function serves at most {MAX_TABULATED_LOADS:,} players. Type it as a "
            "polynomial"
        )
    values = _called(cost, needed, wanted) if callable(cost) else _listed(cost, needed)
    return TabulatedResource(values), min(wanted, len(values))


def _polynomial(
    terms: Sequence[Fraction], splittable: bool, needed: int, wanted: int
) -> tuple[Cost, int]:
    if len(terms) < 2:
        raise InputError("it is constant, and costs must strictly increase with the load x")
    if splittable and min(terms[1:]) < 0:
        raise InputError(
            "for split jobs a cost must increase and be convex, so only its constant term may "
            "be negative"
        )
    if fall := first_fall(terms, max(wanted - 1, 1)):
        if fall < max(needed, 2):
            raise _not_increasing(fall, evaluate(terms, fall), evaluate(terms, fall + 1))
        wanted = fall
    if evaluate([abs(term) for term in terms], wanted) > _LARGEST:
        raise InputError(f"at load {wanted:,} it is over the limit of 1e{MAX_EXPONENT}")
    if (evaluate(terms, 2) - evaluate(terms, 1)) * _LARGEST < 1:
        raise InputError(f"its first step is under the limit of 1e-{MAX_EXPONENT}")
    return (Link if splittable else PolynomialResource)(terms), wanted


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


def _called(function: Callable[[int], Any], needed: int, wanted: int) -> list[Any]:
    """A function's values. Past the load `needed`, one that fails has merely reached its end."""
    values: list[Any] = []
    for load in range(1, min(wanted, MAX_TABULATED_LOADS) + 1):
        if not load % _CALLS_PER_CHECK:
            current_budget().check()
        try:
            value = _value(function, load)
            if values and value <= values[-1]:
                raise _not_increasing(load - 1, values[-1], value)
        except InputError:
            if load <= needed:
                raise
            break
        values.append(value)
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
        "strictly increase"
    )
