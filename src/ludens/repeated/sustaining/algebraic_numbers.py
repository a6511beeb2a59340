"""Real algebraic numbers in [0, 1], and the set on which polynomials are all at most zero."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import total_ordering
from itertools import pairwise

from flint import fmpq, fmpq_poly, fmpz_poly

from ludens.games.rationals import fraction, rational
from ludens.repeated.replies.rationals import meant
from ludens.results.values import exact_text
from ludens.runtime.budget import current_budget

_HIGHEST_DEGREE_WRITTEN = 6
_FLOAT_PRECISION = fmpq(1, 2**60)


@total_ordering
class Root:
    """The one root of an irreducible polynomial from `low` to `high`, which close in as needed."""

    def __init__(self, polynomial: fmpz_poly, low: fmpq, high: fmpq) -> None:
        self.polynomial, self.low, self.high = polynomial, low, high
        # Isolation is deterministic, so equal numbers are born with equal polynomials and ends.
        self._key = (tuple(polynomial.coeffs()), low)

    @classmethod
    def at(cls, number: fmpq) -> "Root":
        return cls(fmpz_poly([-number.p, number.q]), number, number)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Root) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __lt__(self, other: "Root") -> bool:
        if self == other:
            return False
        while self.low <= other.high and other.low <= self.high:
            max(self, other, key=lambda root: root.high - root.low)._halve()
        return bool(self.high < other.low)

    def _halve(self) -> None:
        middle = (self.low + self.high) / 2
        if (self.polynomial(middle) > 0) == (self.polynomial(self.low) > 0):
            self.low = middle
        else:
            self.high = middle

    def __float__(self) -> float:
        while self.high - self.low > self.high * _FLOAT_PRECISION:
            self._halve()
        return float(fraction(self.low))

    @property
    def fraction(self) -> Fraction | None:
        """The number, if it is rational."""
        return fraction(self.low) if self.polynomial.degree() == 1 else None

    def __str__(self) -> str:
        number = self.fraction
        return f"{float(self):.6g}…" if number is None else exact_text(number)

    def __repr__(self) -> str:
        return f"<Root {self}>"

    def origin(self) -> str:
        """What an irrational number is a root of."""
        degree = self.polynomial.degree()
        if degree > _HIGHEST_DEGREE_WRITTEN:
            return f"an irreducible polynomial of degree {degree}"
        terms = []
        for power, coefficient in enumerate(self.polynomial.coeffs()):
            size = "" if power and abs(coefficient) == 1 else abs(coefficient)
            variable = f"δ^{power}" if power > 1 else "δ" * power
            terms += [f"{'-' if coefficient < 0 else '+'} {size}{variable}"] * bool(coefficient)
        return " ".join(reversed(terms)).removeprefix("+ ")


class Rounded(Root):
    """A number that is known only as a float, and is held as that float's fraction."""

    def __float__(self) -> float:
        return float(fraction(self.low))

    @property
    def fraction(self) -> None:
        return None


ZERO, ONE = Root.at(fmpq(0)), Root.at(fmpq(1))


def between(low: Root, high: Root) -> fmpq:
    """A short rational strictly between two numbers."""
    if not low < high:
        raise ValueError("the numbers are out of order")
    scale = 1
    while (point := fmpq((low.high * scale).floor() + 1, scale)) >= high.low:
        scale *= 2
    return point


def roots(polynomial: fmpq_poly) -> frozenset[Root]:
    """The roots strictly between 0 and 1 of a polynomial that is not zero."""
    current_budget().check()
    whole = polynomial.numer()
    if not _sign_changes(whole):
        return frozenset()
    found: list[Root] = []
    for factor, _ in whole.factor()[1]:
        if factor.degree() > 1:
            found += [Root(factor, *ends) for ends in _isolated(factor)]
        elif 0 < (number := fmpq(-factor[0], factor[1])) < 1:
            found.append(Root.at(number))
    return frozenset(found)


def _sign_changes(polynomial: fmpz_poly) -> int:
    """Descartes' bound on the roots between 0 and 1, which is their number if it is 0 or 1."""
    moved = fmpz_poly(polynomial.coeffs()[::-1])(fmpz_poly([1, 1]))
    return sum(a != b for a, b in pairwise(c > 0 for c in moved.coeffs() if c))


def _isolated(factor: fmpz_poly) -> Iterator[tuple[fmpq, fmpq]]:
    """Bisect until each piece holds one root. No root is rational, so none falls on a cut."""
    pieces = [(fmpq(0), fmpq(1))]
    while pieces:
        low, high = pieces.pop()
        changes = _sign_changes(fmpq_poly(factor)(fmpq_poly([low, high - low])).numer())
        if changes == 1:
            yield low, high
        elif changes:
            pieces += [(low, (low + high) / 2), ((low + high) / 2, high)]


@dataclass(frozen=True)
class Interval:
    """The discount factors from `low` to `high`, with both ends, except that 1 is never one."""

    low: Root
    high: Root

    def __str__(self) -> str:
        if self.low == self.high:
            return f"δ = {self.low}"
        if self.high == ONE:
            return "every δ" if self.low == ZERO else f"δ ≥ {self.low}"
        return f"δ ≤ {self.high}" if self.low == ZERO else f"{self.low} ≤ δ ≤ {self.high}"


@dataclass(frozen=True)
class DiscountFactors:
    """A set of discount factors, 0 ≤ δ < 1, as separate intervals in order. ``in`` is exact."""

    intervals: tuple[Interval, ...]

    def __contains__(self, number: Fraction | float) -> bool:
        point = Root.at(rational(number if isinstance(number, Fraction) else meant(number)))
        return point < ONE and any(part.low <= point <= part.high for part in self.intervals)

    def __bool__(self) -> bool:
        return bool(self.intervals)

    def __str__(self) -> str:
        return " or ".join(map(str, self.intervals)) or "no δ"


def nowhere_positive(polynomials: Iterable[fmpq_poly]) -> DiscountFactors:
    """Where in [0, 1) no polynomial is above zero."""
    distinct = {tuple((p / abs(p.leading_coefficient())).coeffs()): p for p in polynomials if p}
    pieces = [(ZERO, ONE)]
    for polynomial in distinct.values():
        if not pieces:
            break
        zeros = roots(polynomial)
        cuts = [ZERO, *sorted(zeros), ONE]
        allowed = [(ZERO, ZERO)] if polynomial(0) <= 0 else []
        allowed += [gap for gap in pairwise(cuts) if polynomial(between(*gap)) < 0]
        allowed += [(zero, zero) for zero in zeros]
        overlaps = {(max(a, c), min(b, d)) for a, b in pieces for c, d in allowed}
        pieces = _joined(sorted(piece for piece in overlaps if piece[0] <= piece[1]))
    return DiscountFactors(tuple(Interval(*piece) for piece in pieces))


def _joined(ordered: list[tuple[Root, Root]]) -> list[tuple[Root, Root]]:
    """Closed intervals, with those that touch made one."""
    pieces: list[tuple[Root, Root]] = []
    for low, high in ordered:
        if pieces and low <= pieces[-1][1]:
            pieces[-1] = pieces[-1][0], max(high, pieces[-1][1])
        else:
            pieces.append((low, high))
    return pieces
