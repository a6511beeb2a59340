"""A function of several letters as a few cases, each with a short condition.

Nested sweeps give many cylindrical cells. Those with one result make a case, and the signs of a
few of their boundaries tell the cases apart (as in Brown 1999, on solution formulas).
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from flint import fmpq

from ludens.games.formulas import Formula, make
from ludens.numerics.real_algebra.cells import End, Range, moved, sweep, variable_named, written
from ludens.numerics.real_algebra.formulas import sides_of
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Real,
    Undefined,
    Value,
    Variable,
    at,
    factors,
    key,
    numerator,
    sign,
    unnoted,
    variables_of,
)
from ludens.numerics.real_algebra.roots import Root, norm, simplest

Result = TypeVar("Result")
Signs = tuple[int, ...]

# The result where the function has none, and so no case may reach.
EXCLUDED: Any = object()
_RELATIONS = {(-1,): "<", (-1, 0): "<=", (0,): "==", (-1, 1): "!=", (0, 1): ">=", (1,): ">"}
_ANY = (-1, 0, 1)


@dataclass(frozen=True)
class Leaf(Generic[Result]):
    """A cell: for each letter in turn a range, or a value in the letters before."""

    letters: tuple[Variable, ...]
    places: tuple[Range | Value, ...]
    result: Result

    @property
    def fixed(self) -> dict[Variable, Any]:
        return {
            own: place
            for own, place in zip(self.letters, self.places, strict=True)
            if not isinstance(place, Range)
        }

    def each(
        self, function: Callable[[dict[Variable, Value]], Any], known: Any = None
    ) -> Iterator[Any]:
        """The function's results in the cells into which it cuts this one."""
        known = known or {}
        if len(known) == len(self.letters):
            yield function(known)
            return
        letter, place = self.letters[len(known)], moved(self.places[len(known)], known)
        if not isinstance(place, Range):
            yield from self.each(function, {**known, letter: place})
            return
        for cell in sweep(
            letter.name,
            place.low,
            place.high,
            lambda own: [*self.each(function, {**known, letter: own})],
            place.closed,
        ):
            yield from cell.result


class Case(NamedTuple, Generic[Result]):
    """Where `when` holds, the function is `result`. `leaves` are the cells that it is made of."""

    when: Formula
    result: Result
    leaves: Sequence[Leaf[Any]]


def decomposed(
    names: Sequence[str],
    domain: Callable[[int, Mapping[str, Value]], tuple[End, End]],
    function: Callable[[Mapping[str, Value]], Result | None],
    closed: tuple[bool, bool] = (True, True),
) -> Iterator[Leaf[Result]]:
    """The cells of nested sweeps. Those in which the function gives None are of no concern."""
    letters = tuple(map(variable_named, names))

    def inner(known: Mapping[str, Value]) -> list[tuple[tuple[Any, ...], Result]]:
        if len(known) == len(names):
            return [] if (result := function(known)) is None else [((), result)]
        name = names[len(known)]
        cells = sweep(
            name, *domain(len(known), known), lambda own: inner({**known, name: own}), closed
        )
        return [
            ((cell.range or cell.value, *places), result)
            for cell in cells
            for places, result in cell.result
        ]

    return (Leaf(letters, places, result) for places, result in inner({}))


def as_cases(
    leaves: Sequence[Leaf[Result]], form: Callable[[Any], Hashable] = written
) -> list[Case[Result]]:
    """Cases that do not overlap. `form` is equal for results that are the same."""
    groups: list[list[Leaf[Result]]] = []
    known: dict[Hashable, int] = {}
    places = {}
    for position, leaf in sorted(enumerate(leaves), key=lambda own: len(own[1].fixed)):
        if (own := _form(leaf.result, form)) not in known or leaf.fixed:
            # A boundary between two cases goes to the one with the shorter formulas.
            order = sorted(
                range(len(groups)), key=lambda k: len(repr(_form(groups[k][0].result, form)))
            )
            wider = (k for k in order if _continues(groups[k][0], leaf, form))
            if (found := next(wider, None) if leaf.fixed else None) is None:
                found = known.setdefault(own, len(groups))
                groups += [[]] * (found == len(groups))
            places[position] = found
        groups[places.setdefault(position, known.get(own, -1))].append(leaf)
    boundaries, table = _separated(groups)
    cases = [
        (
            min(p for p, own in places.items() if own == k),
            Case(_condition(k, boundaries, table), group[0].result, group),
        )
        for k, group in enumerate(groups)
        if group[0].result is not EXCLUDED
    ]
    return [
        case for _, case in sorted(cases, key=lambda own: (len(own[1].leaves[0].fixed), own[0]))
    ]


def _form(result: Any, form: Callable[[Any], Hashable]) -> Hashable:
    return result if result is EXCLUDED else form(result)


def _continues(wide: Leaf[Any], narrow: Leaf[Any], form: Callable[[Any], Hashable]) -> bool:
    """Whether one cell's formulas hold in another, which has fewer dimensions."""
    if EXCLUDED in (wide.result, narrow.result) or len(wide.fixed) > len(narrow.fixed):
        return wide.result is narrow.result

    def agrees(known: dict[Variable, Value]) -> bool:
        try:
            return form(moved(wide.result, known)) == form(moved(narrow.result, known))
        except (Undefined, Intractable):
            return False

    return all(narrow.each(agrees))


def _boundaries(groups: Sequence[Sequence[Leaf[Any]]]) -> list[Real]:
    """Functions that are zero where cells end, the simplest first."""
    found: dict[Hashable, Real] = {}
    for leaf in (leaf for group in groups for leaf in group):
        for letter, place in zip(leaf.letters, leaf.places, strict=True):
            for end in (place.low, place.high) if isinstance(place, Range) else [place]:
                gap = letter.real - simplest(end) if end is not None else fmpq(0)
                for own in [part for part, _ in factors(numerator(gap))[1]] + [gap] * bool(
                    variables_of(end)
                ):
                    if isinstance(own, Real):
                        found.setdefault(key(own), own)
                # The polynomial that a root solves may tell the same more simply.
                top = numerator(gap)
                for root in (own for own in getattr(top, "symbols", ()) if own.degree):
                    assert isinstance(top, Real)
                    for own, _ in factors(norm(top, root))[1]:
                        found.setdefault(key(own), own)

    def size(own: Real) -> tuple[Any, ...]:
        degree = max(
            sum(k for s, k in zip(own.symbols, powers, strict=True) if s.variables)
            for powers in own.top.monoms()
        )
        kinds = [
            2 * isinstance(s, Root) + (not isinstance(s, Variable))
            for s in own.symbols
            if s.variables
        ]
        return (
            max(kinds),
            own.bottom is not None,
            degree,
            len(own.top),
            len(str(own.top)),
        )

    return sorted((own for own in found.values() if own.variables), key=size)


def _separated(groups: Sequence[Sequence[Leaf[Any]]]) -> tuple[list[Real], dict[Signs, int]]:
    """Few boundaries whose signs settle the group, and the group for all the signs that occur."""
    if len(groups) < 2:
        return [], {(): 0}
    every, chosen = _boundaries(groups), list[int]()

    def signs(known: dict[Variable, Value]) -> Signs:
        """Only the chosen ones cut the cell. The others' signs are those at one point of it."""
        found = []
        for position, own in enumerate(every):
            try:
                with unnoted() if position not in chosen else nullcontext():
                    found.append(sign(at(own, known)))
            except (Undefined, Intractable):
                found.append(2)
        return tuple(found)

    points: set[tuple[Signs, int]] = set()
    while True:
        points |= {
            (own, k) for k, group in enumerate(groups) for leaf in group for own in leaf.each(signs)
        }
        if chosen and (table := _table(points, chosen)) is not None:
            return [every[k] for k in chosen], table
        usable = [k for k in range(len(every)) if all(own[k] != 2 for own, _ in points)]
        if _table(points, usable) is None:
            raise Intractable("the boundaries of the cases have no formula")
        for position in usable[::-1]:
            rest = [k for k in usable if k != position]
            usable = usable if _table(points, rest) is None else rest
        chosen = usable


def _table(points: set[tuple[Signs, int]], among: Sequence[int]) -> dict[Signs, int] | None:
    table: dict[Signs, int] = {}
    for signs, group in points:
        own = tuple(signs[k] for k in among)
        if table.setdefault(own, group) != group or 2 in own:
            return None
    return table


def _condition(group: int, boundaries: Sequence[Real], table: Mapping[Signs, int]) -> Formula:
    """Each term starts as one cell's signs, and widens while it takes in no other group."""
    inside = sorted(
        (own for own, k in table.items() if k == group), key=lambda own: (own.count(0), own)
    )
    outside = [own for own, k in table.items() if k != group]

    def covers(term: Sequence[Signs], signs: Signs) -> bool:
        return all(own in allowed for own, allowed in zip(signs, term, strict=True))

    terms: list[list[Signs]] = []
    hull: list[Signs] = [tuple(sorted({*own})) for own in zip(*inside, strict=True)]
    for signs in inside:
        if any(covers(term, signs) for term in terms):
            continue
        term: list[Signs] = (
            [(own,) for own in signs] if any(covers(hull, own) for own in outside) else hull
        )
        for is_dropping in (True, False):
            for k in reversed(range(len(term))):
                for wider in (
                    [_ANY]
                    if is_dropping
                    else [own for own in ((-1, 0), (0, 1), (-1, 1)) if {*term[k]} < {*own}]
                ):
                    trial = [*term[:k], wider, *term[k + 1 :]]
                    gains = is_dropping or any(
                        covers(trial, own) and not covers(term, own) for own in inside
                    )
                    if gains and not any(covers(trial, own) for own in outside):
                        term = trial
                        break
        terms.append(term)
    for term in list(terms):
        if all(any(covers(own, signs) for own in terms if own is not term) for signs in inside):
            terms.remove(term)
    clauses = (
        [
            _relation(own, allowed)
            for own, allowed in zip(boundaries, term, strict=True)
            if allowed != _ANY
        ]
        for term in terms
    )
    return make("or", *(make("and", *own) for own in clauses))


def _relation(boundary: Real, allowed: Signs) -> Formula:
    left, right, direction = sides_of(boundary)
    return make(_RELATIONS[tuple(sorted(own * direction for own in allowed))], left, right)
