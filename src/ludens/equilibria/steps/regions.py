"""The values of the letters at which a worked solution holds. A game of numbers has one point."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from flint import fmpq

from ludens.equilibria.letters.cases import example_in
from ludens.equilibria.steps.claims import NEARLY, Claim, Point, are_near, as_formula, claim
from ludens.games.formulas import ONE, ZERO, Formula, make, name, substituted
from ludens.games.formulas.derivatives import is_smooth
from ludens.numerics.real_algebra.cases import Leaf, decomposed
from ludens.numerics.real_algebra.cells import sampled, variable_named
from ludens.numerics.real_algebra.formulas import Exactly, approximate, formula_of
from ludens.numerics.real_algebra.reals import Intractable, Undefined, Value, sign

_RELATIONS = {(-1,): "<", (-1, 0): "<=", (0,): "==", (0, 1): ">=", (1,): ">"}
_ANY = ONE / 101
_TINY = fmpq(1, 10**18)
_MAX_POWER = 60
_LONG_NUMBER = 10**9


@contextmanager
def near(point: Point, shifts: Mapping[str, fmpq] | None = None) -> Iterator[dict[str, Any]]:
    """Each name as a variable just beside the point, so that a formula takes its branch there."""
    with ExitStack() as stack:
        known = {}
        for own, value in point.items():
            low = Exactly({})(value) + (shifts or {}).get(own, 0)
            known[own] = stack.enter_context(sampled(variable_named(own), low, low + _TINY))
        yield known


@dataclass(frozen=True)
class Region:
    """Where the letters meet a condition. It lasts no longer than one `exactly` block.

    Attributes:
        is_rounded: Whether the answer was found numerically, so that equations only nearly hold.
    """

    letters: tuple[str, ...] = ()
    condition: Formula = ONE
    is_rounded: bool = False
    _relations: dict[Formula, str] = field(default_factory=dict, init=False)

    @property
    def equal(self) -> str:
        return NEARLY if self.is_rounded else "=="

    @property
    def has_rounded_boundary(self) -> bool:
        """A root that has no formula is a long decimal in the condition."""
        numbers = (own.value for own in self.condition.nodes() if own.is_number)
        return any(own.q > 1 and max(abs(own.p), own.q) > _LONG_NUMBER for own in numbers)

    @cached_property
    def _cells(self) -> list[Leaf[bool]]:
        def domain(position: int, _: Any) -> tuple[Any, None]:
            is_positive = make(">", name(self.letters[position]), ZERO) in conditions
            return fmpq(0) if is_positive else None, None

        def is_inside(known: Mapping[str, Value]) -> bool | None:
            with suppress(Undefined):
                return Exactly(known).holds(self.condition) or None
            return None

        conditions = {self.condition, *self.condition.parts * (self.condition.operation == "and")}
        return list(decomposed(self.letters, domain, is_inside, (False, False)))

    @cached_property
    def example(self) -> dict[str, Formula]:
        """Values for the letters, off the region's boundary if it has an inside."""
        widest = min(self._cells, key=lambda cell: len(cell.fixed))
        return {own.name: formula_of(value) for own, value in example_in(widest).items()}

    def relation(self, first: Formula, second: Formula) -> str:
        """The strongest that holds throughout, such as ``>=``. It is empty if the order varies."""
        gap = first - second
        if self.is_rounded and are_near(*(approximate(Exactly({})(f)) for f in (first, second))):
            return NEARLY
        if gap not in self._relations:
            signs = set(self._signs(gap)) if gap.names else {sign(Exactly({})(gap))}
            self._relations[gap] = _RELATIONS.get(tuple(sorted(signs)), "")
        return self._relations[gap]

    def _signs(self, formula: Formula) -> Iterator[int]:
        def sign_in(known: Mapping[Any, Value]) -> int | None:
            with suppress(Undefined):
                return sign(Exactly({own.name: value for own, value in known.items()})(formula))
            return None

        return (own for cell in self._cells for own in cell.each(sign_in) if own is not None)

    def simplified(self, formula: Formula, point: Point | None = None) -> Formula:
        """The formula multiplied out and factored. It must be defined at the point."""
        given = self.with_example(point)
        point = {own: given.get(own, _ANY) for own in sorted(formula.names)}
        with suppress(Intractable, Undefined):
            with near(point) as known:
                short = formula_of(Exactly(known)(formula))
            if is_smooth(formula, formula.names):
                return short
            if formula.names <= set(self.letters) and self.relation(short, formula) == "==":
                return short
        return formula

    def with_example(self, point: Point | None = None) -> dict[str, Formula]:
        """A point whose values may be formulas in the letters, in numbers."""
        numbers = {own: substituted(value, self.example) for own, value in (point or {}).items()}
        return self.example | numbers

    def claim(self, *chain: Any, at: Point | None = None) -> Claim:
        return claim(*chain, at=self.with_example(at))

    def worked_out(self, formula: Formula, at: Point | None = None) -> Claim:
        """The formula, and then what it comes to."""
        value = self.simplified(formula, at)
        if self.is_rounded and not value.names:
            return self.claim(formula, NEARLY, _rounded(value), at=at)
        return self.claim(formula, "==", value, at=at)

    def tidied(self, formula: Formula, at: Point) -> Claim:
        """As `worked_out`, but powers such as ``(1 - p)^9`` stay unless they come to far less."""
        if not (powers := powers_in(formula)):
            return self.worked_out(formula, at)
        kept = formula
        if can_multiply_out(formula):
            short = self.simplified(formula, at)
            saving = 2 if any(own.parts[0].parts for own in powers) else 1
            kept = short if saving * len(str(short)) <= len(str(formula)) else formula
        return self.claim(formula, "==", kept, at=at)

    def solved(self, unknown: str, value: Formula) -> Claim:
        """A result such as ``p = 2/3``, which is rounded for reading if it is not exact."""
        return Claim((name(unknown), _rounded(value) if self.is_rounded else value), (self.equal,))


def powers_in(formula: Formula) -> list[Formula]:
    return [own for own in formula.nodes() if own.operation == "^" and own.parts[0].names]


def can_multiply_out(formula: Formula) -> bool:
    exponents = (own.parts[1] for own in powers_in(formula))
    return all(own.value <= _MAX_POWER for own in exponents if own.is_number)


def _rounded(value: Formula) -> Formula:
    return as_formula(approximate(Exactly({})(value)))
